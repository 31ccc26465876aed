"""`python -m benchmarks.every_method [NAME ...]` times every method and resampler on synthetic data of two
sizes, through the workflow, and prints a table. It has no peers: it shows how time and memory grow.

The methods keep their defaults, except that networks train for one epoch.
"""

import json
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.io

import mlcbench
from mlcbench.registry import METHODS, RESAMPLERS
from mlcbench.study.plan import make_plan
from mlcbench.study.settings import read_study

LABELS, FEATURES, WORDS = 20, 100, 40
TIME_LIMIT = 300  # seconds of one fit, by the clock
TRAINING_ROWS = {"dense": (500, 50_000), "views": (500, 50_000), "text": (500, 10_000)}


def synthetic(rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Features, labels from common to rare, and their margins: noisy functions of a few hidden factors."""
    rng = np.random.default_rng(rows)
    factors = rng.standard_normal((rows, 10))
    X = np.tanh(factors @ rng.standard_normal((10, FEATURES)) / 3) + rng.standard_normal((rows, FEATURES)) / 3
    margins = factors @ rng.standard_normal((10, LABELS)) / 3 + rng.standard_normal((rows, LABELS)) / 3
    return X, (margins > np.linspace(0.5, 2.5, LABELS)).astype(np.uint8), margins


def write_data(kind: str, rows: int, folder: Path) -> dict:
    X, Y, margins = synthetic(rows)
    path = folder / f"{kind}{rows}.{'parquet' if kind == 'text' else 'mat'}"
    if kind == "dense":
        scipy.io.savemat(path, {"X": X, "Y": Y})
        return {"path": path.name}
    if kind == "views":
        classes = np.eye(5)[margins[:, :5].argmax(axis=1)]
        scipy.io.savemat(path, {"T": X[:, :40], "I": X[:, 40:], "Y": classes})
        return {"path": path.name, "views": {"text": "T", "image": "I"}, "labels": "Y"}
    words = np.minimum(np.random.default_rng(0).zipf(1.2, (rows, WORDS)), 20_000)
    words[:, :3] = 100 + np.argsort(-margins, axis=1)[:, :3]
    texts = [" ".join(f"w{word}" for word in document) for document in words]
    pq.write_table(pa.table({"text": texts, "labels": Y.tolist()}), path)
    return {"path": path.name, "text": "text", "labels": "labels"}


def entries(names: list[str]) -> list[tuple[dict, str]]:
    found = [({"name": name, "method": "prior", "resample": name}, "dense") for name in RESAMPLERS]
    for name in METHODS:
        method = mlcbench.make_method(name)
        params = {"epochs": 1} if hasattr(method, "epochs") else {}
        kind = "text" if "label_attention" in METHODS[name] else method.takes[0]
        found.append(({"name": name, "method": name, "params": params}, kind))
    return [(entry, kind) for entry, kind in found if not names or entry["name"] in names]


def main(names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        measure(names, Path(scratch))


def measure(names: list[str], folder: Path) -> None:
    chosen = entries(names)
    datasets = [
        {"name": f"{kind}{rows}", **write_data(kind, rows * 5 // 4, folder)}
        for kind in {kind for _, kind in chosen}
        for rows in TRAINING_ROWS[kind]
    ]
    methods = [
        entry | {"datasets": [f"{kind}{rows}" for rows in TRAINING_ROWS[kind]]} for entry, kind in chosen
    ]
    study = {"study": "s", "datasets": datasets, "methods": methods, "time_limit": TIME_LIMIT}
    study["decision"] = {"rule": "own"}  # one fit each
    (folder / "s.yaml").write_text(json.dumps(study | {"split": {"kind": "random", "test_share": 0.2}}))
    command = [sys.executable, "-m", "mlcbench", "run", "s.yaml", "--cores", "1"]
    subprocess.run(command, cwd=folder, stdout=2, check=False)

    with chdir(folder):
        plan = make_plan(read_study([Path("s.yaml")]), Path("s.yaml"))
    cells = {(cell.dataset, cell.method): cell for cell in plan.jobs[plan.figures].task.cells}
    runs = {
        (run["dataset"], run["method"]): run
        for run in pq.read_table(folder / "results/s/runs.parquet").to_pylist()
    }

    def cost(key: tuple[str, str]) -> str:
        if runs[key]["status"] != "ok":
            return f"{runs[key]['status']} | "
        job = cells[key].trained[0]
        job = job if key[1] in METHODS else plan.jobs[job].task.resampled
        whole = json.loads((folder / job / "receipt.json").read_text())["cpu_seconds"]
        return f"{runs[key]['cpu_seconds']:.2f} | {whole:.1f}" if key[1] in METHODS else f" | {whole:.1f}"

    print("| Name | Data | Small: method | its job | Large: method | its job | Large: peak MB |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for entry, kind in chosen:
        small, large = ((f"{kind}{rows}", entry["name"]) for rows in TRAINING_ROWS[kind])
        peak = f"{runs[large]['peak_memory_mb'] or 0:,.0f}" if entry["name"] in METHODS else ""
        print(f"| `{entry['name']}` | {kind} | {cost(small)} | {cost(large)} | {peak} |")


if __name__ == "__main__":
    main(sys.argv[1:])
