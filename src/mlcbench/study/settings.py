"""A study file with its defaults filled in and its shorthand expanded."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import combinations
from pathlib import Path
from typing import Any, TypeAlias

from mlcbench.errors import InputError, unknown_name
from mlcbench.evaluate.registry import METRICS
from mlcbench.paths import CONFIG
from mlcbench.study.documents import check, read_yaml

Settings: TypeAlias = dict[str, Any]

DEMO = CONFIG / "config.yaml"
DEFAULTS: Settings = {
    "title": "",
    "description": "",
    "seed": 0,
    "claims": [],
    "rank_by": None,
    "metrics": [],
    "split": None,
    "search": None,
    "decision": {"rule": "own"},
    "device": "cpu",
    "time_limit": None,
    "resources": {},
    "save_models": False,
    "only": {},
}
SPLIT_KEYS = {"given": {"train_rows"}, "per_class": {"train", "test"}}


@contextmanager
def at(place: object) -> Iterator[None]:
    """Say where in the study a mistake is."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def read_mapping(file: Path) -> Settings:
    document = read_yaml(file)
    if not isinstance(document, dict):
        raise InputError(f"{file}: a study is a mapping with the keys study, datasets and methods")
    return document


def read_study(files: Sequence[Path], overrides: Mapping[str, Any]) -> Settings:
    """Later files and the overrides replace top-level keys. Paths are relative to the first file."""
    given: Settings = {}
    for file in files:
        given |= read_mapping(file)
    given |= {
        key: _typed(value) if isinstance(value, dict | list) else value for key, value in overrides.items()
    }
    with at(files[0].name):
        check(given, "study")
        study: Settings = (
            DEFAULTS | given | {"file": files[0].name, "folder": str(files[0].absolute().parent)}
        )
        if study["study"].casefold() == "reference":
            raise InputError("study: results/reference holds the published results; choose another name")
        study["datasets"] = _named_entries(study, "datasets")
        study["methods"] = _named_entries(study, "methods")
        for entry in study["methods"]:
            for key in entry.keys() & {"params", "search"}:
                if isinstance(entry[key], dict):
                    entry[key] = {str(name): json_safe(value) for name, value in entry[key].items()}
        study["claims"] = [_read_claims(name, Path(study["folder"])) for name in study["claims"]]
        _check_metrics(study)
    return study


def complete_split(split: Settings) -> Settings:
    split = {"kind": "stratified", "repeats": 1} | split
    kind = str(split["kind"])
    for key in sorted(split.keys() - {"kind", "repeats"} - SPLIT_KEYS.get(kind, {"folds", "test_share"})):
        raise InputError(f"split: {key!r} does not apply to a {kind} split")
    if kind == "per_class" and not split.keys() >= SPLIT_KEYS[kind]:
        raise InputError("split: a per_class split needs 'train' and 'test', the rows of each class")
    if "folds" in split and "test_share" in split:
        raise InputError("split: give 'folds' or 'test_share', not both")
    return split if kind in SPLIT_KEYS or "test_share" in split else {"folds": 5} | split


def fold_numbers(split: Settings) -> list[list[int]]:
    return [[repeat, fold] for repeat in range(split["repeats"]) for fold in range(split.get("folds", 1))]


def expand_variants(variants: Settings) -> dict[str, Settings]:
    """Each variant's key and settings. The whole data set has the key ""."""
    expanded: dict[str, Settings] = {}
    for kind, values in variants.items():
        for value in values:
            if value in (0, "all"):
                expanded[""] = {}
            elif kind != "classes":
                expanded[f"{kind}={value:g}"] = {kind: value}
            else:
                for classes in combinations(value["pairs"], 2) if isinstance(value, dict) else [value]:
                    expanded[f"classes={'+'.join(classes)}"] = {kind: list(classes)}
    return expanded or {"": {}}


def json_safe(value: Any) -> Any:
    """A mapping such as `class_weight: {0: 1, 1: 5}` as pairs, since JSON would turn its keys into text."""
    if isinstance(value, dict):
        pairs = [[key, json_safe(item)] for key, item in value.items()]
        return dict(pairs) if all(isinstance(key, str) for key in value) else {"__pairs__": pairs}
    return [json_safe(item) for item in value] if isinstance(value, list) else value


def _typed(value: Any) -> Any:
    """Snakemake's --config leaves the numbers inside a mapping or a list as text."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    with suppress(TypeError, ValueError):
        return json.loads(value)
    return value


def _named_entries(study: Settings, key: str) -> list[Settings]:
    entries = [{"name": entry} if isinstance(entry, str) else dict(entry) for entry in study[key]]
    for index, entry in enumerate(entries):
        implied = entry.get("method") or entry.get("catalogue") or Path(entry.get("path", "")).stem
        if not entry.setdefault("name", implied):
            raise InputError(f"{key}[{index}]: the entry needs a name")
    for name, count in Counter(entry["name"] for entry in entries).items():
        if count > 1:
            raise InputError(f"{key}: {name!r} is listed {count} times; give each entry its own name")
    return entries


def _read_claims(name: str, folder: Path) -> Settings:
    shipped = {path.stem: path for path in sorted((CONFIG / "claims").glob("*.yaml"))}
    with at("claims"):
        if name not in shipped and not (folder / name).is_file():
            raise unknown_name("claims file", name, shipped)
        claims = read_yaml(shipped.get(name, folder / name))
        with at(name):
            check(claims, "claims")
            for claim in claims["claims"]:
                for measure in claim.get("metrics", []):
                    for metric in [measure] if isinstance(measure, str) else measure:
                        if metric not in METRICS:
                            raise InputError(f"{claim['id']}: {unknown_name('metric', metric, METRICS)}")
    return claims


def _check_metrics(study: Settings) -> None:
    if search := study["search"]:
        if "folds" in search and "test_share" in search:
            raise InputError("search: give 'folds' or 'test_share', not both")
        if isinstance(search.get("metric"), str):
            search["metric"] = [search["metric"]]
    named = {
        "rank_by": [study["rank_by"]] if study["rank_by"] else [],
        "metrics": study["metrics"],
        "search.metric": (search or {}).get("metric", []),
    }
    for key, metrics in named.items():
        for metric in metrics:
            if metric not in METRICS:
                raise InputError(f"{key}: {unknown_name('metric', metric, METRICS)}")
