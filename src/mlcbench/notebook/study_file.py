"""A study that is given as a mapping, written as the file that the workflow reads."""

import inspect
import os
from collections.abc import Mapping
from pathlib import Path

import yaml

from mlcbench.data.checks import as_features
from mlcbench.data.dataset import Dataset
from mlcbench.data.features import Inputs, form_of
from mlcbench.data.readers.memory import write_memory
from mlcbench.errors import InputError, at
from mlcbench.notebook.definitions import PREFIX, target_for
from mlcbench.paths import file_name
from mlcbench.study.settings import Study
from mlcbench.validation import validated

CLASS_KEYS = ("method", "base")  # where a study names a class


class _Quoting(yaml.SafeDumper):
    """Quotes all text, as the reader of studies takes a bare `1e5` for a number."""


_Quoting.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, '"')
)


def write_study(study: Mapping[str, object], file: Path) -> Path:
    """Write `file`, and give the folder that holds the data sets and definitions that were in memory."""
    name = validated(
        Study, {"datasets": ["d"], "methods": ["m"]} | {k: study[k] for k in {"study"} & {*study}}
    )
    folder, given = Path("results", name.study, "work", "memory"), dict(study)
    if isinstance(datasets := given.get("datasets"), list | tuple):
        given["datasets"] = [_dataset(entry, place, folder) for place, entry in enumerate(datasets)]
    if isinstance(methods := given.get("methods"), list | tuple):
        given["methods"] = [*map(_method, methods)]
    plain = {key: _plain(value, key, folder) for key, value in given.items()}
    for entry in validated(Study, plain).methods:
        if plain.get("save_models") and f"'{PREFIX}" in repr([entry.method, entry.params, entry.search]):
            raise InputError(
                f"save_models: a saved model needs its class in a file, and {entry.name} has none"
            )
    file.write_text(yaml.dump(plain, Dumper=_Quoting, sort_keys=False), "utf-8")
    return folder


def _dataset(entry: object, place: int, folder: Path) -> object:
    keys = dict(entry) if isinstance(entry, Mapping) else {"data": entry}
    if isinstance(entry, str) or "data" not in keys:
        return entry
    with at(f"datasets[{place}]"):
        if not isinstance(data := keys.pop("data"), Dataset):
            raise InputError(f"expected a data set from mlcbench.load, not a {type(data).__name__}")
        name = keys.setdefault("name", f"data{place + 1}" if place else "data")
        write_memory(path := folder / f"{file_name(str(name))}.parquet", data)
    inputs = Inputs.of(as_features(data.X))
    images = {"has_images": True} if "image" in map(form_of, inputs.named.values()) else {}
    source = {"path": path, "format": "memory", "kind": inputs.kind, "has_test": data.test_rows > 0}
    return {"catalogue": data.catalogue} | keys | source | images


def _method(entry: object) -> object:
    keys = entry if isinstance(entry, Mapping) else {"method": entry}
    if isinstance(entry, str) or not _is_definition(method := keys.get("method")):
        return entry
    return {"name": getattr(method, "__name__", ""), **keys}


def _is_definition(value: object) -> bool:
    return inspect.isclass(value) or inspect.isfunction(value)


def _plain(value: object, place: str, folder: Path) -> object:
    """What YAML can hold, with each class as its `module:name`."""
    if isinstance(value, Mapping):
        return {_plain(k, place, folder): _plain(item, f"{place}.{k}", folder) for k, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item, f"{place}[{index}]", folder) for index, item in enumerate(value)]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if callable(value) and _is_definition(value) and place.rpartition(".")[2].partition("[")[0] in CLASS_KEYS:
        with at(place):
            return target_for(value, folder)
    if hasattr(value, "tolist") and not _is_definition(value):
        return _plain(value.tolist(), place, folder)
    if value is None or type(value) in (str, int, float, bool):
        return value
    advice = "give its class and `params`, or a function that makes it" if hasattr(value, "fit") else ""
    raise InputError(
        f"{place}: a study cannot hold this {type(value).__name__}; "
        + (advice or "use numbers, text, lists and mappings")
    )
