"""Loads and uses many damaged models: `python tests/models/mutate.py SEED COUNT FOLDER [SAMPLE...]`.

It runs as a process of its own, so that a crash or a hang shows. An audit hook watches for foreign calls.
"""

import faulthandler
import io
import json
import random
import resource
import runpy
import sys
import warnings
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
from editing import read, write

import mlcbench
from mlcbench.data.loading import load_like
from mlcbench.models.trust import REGISTERED

RELEASED = Path(__file__).parents[1] / "released/v1_more"
SAMPLES = [
    "auto-mixed",
    "auto-landmarks",
    "auto-sparse",
    "forest-sparse",
    "unimodal_forest-overlapping",
    "ml_knn-sparse",
    "pca-text",
    "lift-sparse",
    "base-svc",
    "base-rakel",
    "base-boosting",
    "base-relevance",
    "plugin-trees",
    "plugin-neighbours",
]
NUMBERS = [-(2**31), -2, -1, 0, 1, 2, 7, 255, 10**4, 2**31 - 1]
SECONDS_FOR_ONE, MEMORY = 120, 8 << 30


def slots(node):
    """Every place in a JSON value, as its holder and key."""
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from slots(node[key])


def change_json(tree, rng, marker):
    places = list(slots(tree))
    (holder, key), (other, other_key) = rng.choice(places), rng.choice(places)
    names = [
        "canary:Canary",
        "canary.Canary",
        "builtins:open",
        "canary",
        marker,
        rng.choice(list(REGISTERED)),
    ]
    call = {"object": "builtins:open", "arguments": [marker, "w"], "state": None}
    match rng.randrange(4):
        case 0:
            del holder[key]
        case 1:
            holder[key], other[other_key] = json.loads(json.dumps([other[other_key], holder[key]]))
        case _ if isinstance(holder[key], int | float):
            holder[key] = rng.choice(NUMBERS[1:-1])
        case _:
            holder[key] = rng.choice([*names, call, {"global": "canary:Canary"}, None, []])


def change_array(array, rng):
    """Mostly the whole numbers, which compiled code uses as indices."""
    array = array.copy()
    if array.tobytes().startswith(b"\x93NUMPY"):
        np.save(npy := io.BytesIO(), change_array(np.load(io.BytesIO(array.tobytes())), rng))
        return np.frombuffer(npy.getvalue(), np.uint8)
    field = array[rng.choice(array.dtype.names)] if array.dtype.names else array
    if field.size:
        field.flat[rng.randrange(field.size)] = np.array(rng.choice(NUMBERS)).astype(field.dtype)
    return array


def change_zip(array, rng, marker):
    with zipfile.ZipFile(io.BytesIO(array.tobytes())) as old:
        files = {name: old.read(name) for name in old.namelist()}
    name = rng.choice(["schema.json", rng.choice(list(files))])
    if name == "schema.json":
        change_json(schema := json.loads(files[name]), rng, marker)
        files[name] = json.dumps(schema)
    else:
        files[name] = change_array(np.frombuffer(files[name], np.uint8), rng).tobytes()
    with zipfile.ZipFile(data := io.BytesIO(), "w") as new:
        for name, content in files.items():
            new.writestr(name, content)
    return np.frombuffer(data.getvalue(), np.uint8)


def mutated(source, target, rng, marker):
    archive, tree = read(source)
    arrays = {name: array for name, array in sorted(archive.tensors.items()) if name != "tree"}
    name = rng.choice([name for name, array in arrays.items() if array.dtype.kind in "iu"])
    if rng.random() < 0.5:
        change_json(tree, rng, marker)
    elif arrays[name].tobytes().startswith(b"PK\x03\x04"):
        archive.tensors[name] = change_zip(arrays[name], rng, marker)
    else:
        archive.tensors[name] = change_array(arrays[name], rng)
    return write(target, archive, tree)


def main(seed, count, folder, names):
    warnings.simplefilter("ignore")
    marker, sources = str(folder / "marker"), []
    (folder / "canary.py").write_text(f"open({marker!r}, 'w')\nclass Canary: ...")
    sys.path.append(str(folder))
    samples = runpy.run_path(str(RELEASED.parent / "samples.py"))
    for name in names:
        model = mlcbench.load_model(RELEASED / "samples" / name)
        X = load_like(samples["files_of"](RELEASED / "data", samples["SETTINGS"][name][0]), model.layout).X
        model.predict(X)
        model.layout = {}
        mlcbench.save_model(model, folder / name)
        sources += [(RELEASED / "samples" / name, X), (folder / name, X)]

    foreign, outcomes, rng = [], Counter(), random.Random(seed)
    watched = ("subprocess.", "os.system", "os.exec", "os.fork", "socket.")
    sys.addaudithook(
        lambda event, details: (
            foreign.append((event, details))
            if event.startswith(watched) or (event == "open" and details[0] == marker)
            else None
        )
    )
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    for number in range(count):
        source, X = sources[number % len(sources)]
        print(number, source, file=sys.stderr)
        faulthandler.dump_traceback_later(SECONDS_FOR_ONE, exit=True)
        path = mutated(source, folder / "edited", rng, marker)
        try:
            model = mlcbench.load_model(path)
        except mlcbench.InputError:
            outcomes["refused"] += 1
            continue
        try:
            model.predict(X)
            outcomes["predicted"] += 1
        except Exception:
            outcomes["failed"] += 1
    print(json.dumps({"foreign": list(map(str, foreign)), **outcomes}))


if __name__ == "__main__":
    faulthandler.enable()
    main(int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:] or SAMPLES)
