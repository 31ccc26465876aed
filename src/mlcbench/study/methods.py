"""A study's method entries: what each one is, and the jobs that train and evaluate it."""

import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlcbench.data.catalogue import catalogue
from mlcbench.errors import InputError, unknown_name
from mlcbench.evaluate.registry import METRICS, TUNED_RULES
from mlcbench.registry import METHODS, RESAMPLERS, import_target, target_of
from mlcbench.seeds import derive_seed
from mlcbench.study.datasets import PlannedData, plan_download
from mlcbench.study.fingerprint import digest
from mlcbench.study.jobs import Jobs
from mlcbench.study.settings import Settings

DESCRIBE = "mlcbench.protocol.recipe:describe"
TUNING = "mlcbench.protocol.search"
HEAVY = {"mem_mb": 8000, "runtime": 1440, "group": None, "priority": 20}
TARGET = re.compile(r"[A-Za-z_][\w.]*:[A-Za-z_]\w*")


@dataclass
class PlannedMethod:
    entry: Settings
    study: Settings
    recipe: Settings  # all that a job needs to build the method
    facts: Settings  # what the built method says of itself
    code: list[str]
    search: Settings | None
    files: Settings  # by the name that the study gives them: each file's path, content and download

    def setting(self, key: str) -> Any:
        return self.entry.get(key, self.study[key])

    @property
    def scoring(self) -> Settings:
        retrieval = self.entry.get("retrieval", self.facts["retrieval"])
        return {"decision": self.setting("decision"), "retrieval": retrieval}

    @property
    def shown(self) -> Settings:
        return self.scoring | {
            **{key: self.facts[key] for key in ("params", "basis", "source", "masks_unknown")},
            "method": self.recipe["method"],
            "candidates": len(self.search["candidates"]) if self.search else 1,
            "ranked": self.entry.get("ranked", True),
        }


def describe_method(entry: Settings, study: Settings, jobs: Jobs) -> PlannedMethod:
    name = entry.get("method") or entry["name"]
    search = study["search"] or {}
    recipe = {
        "method": name,
        "target": name if ":" in name else target_of(METHODS, "method", name),
        "study_wide": {key: study[key] for key in ("pca", "tokens", "device") if key in study},
        "chain": {key: entry[key] for key in ("scale", "pca", "tokens", "resample") if key in entry},
        "params": entry.get("params", {}),
    }
    asked = {
        "recipe": recipe,
        "space": entry.get("search", study["search"] is not None),
        "budget": search.get("budget"),
        "seed": derive_seed(study["seed"], "search"),
    }
    if metric := (entry.get("decision") or study["decision"]).get("metric"):
        from mlcbench.evaluate.decisions import TUNABLE

        if metric not in TUNABLE:
            raise InputError(f"decision.metric: {unknown_name('metric', metric, TUNABLE)}")
    texts = _texts({key: entry.get(key) for key in ("params", "search")})
    named = [recipe["target"], *(text for _, text in texts if TARGET.fullmatch(text))]
    resamplers = [f"mlcbench.{target}" for target in RESAMPLERS.values()]
    # Describing imports the method, which for a network takes seconds: do it once for each version.
    version = jobs.fingerprints.code([DESCRIBE, *named, *resamplers])
    facts = jobs.fingerprints.remembered(
        f"method {study['folder']} {digest(asked)}", version, lambda: import_target(DESCRIBE)(**asked)
    )

    code = named + [target_of(RESAMPLERS, "resampler", name) for name in facts["resamplers"]]
    planned_search = None
    if len(facts["candidates"]) > 1:
        metrics = search.get("metric") or ["map" if facts["takes"] == ["views"] else "average_precision"]
        inner = (
            {"test_share": search["test_share"]}
            if "test_share" in search
            else {"folds": search.get("folds", 3)}
        )
        planned_search = {"candidates": facts["candidates"], "inner": inner, "metrics": metrics}
        code += [TUNING, *(target_of(METRICS, "metric", metric) for metric in metrics)]
    files = {
        text: _plan_file(text, Path(study["folder"]), jobs)
        for key, text in _texts([facts["params"], facts["candidates"]])
        if _names_a_file(key, text, Path(study["folder"]))
    }
    return PlannedMethod(entry, study, facts["recipe"], facts, code, planned_search, files)


def plan_runs(method: PlannedMethod, data: PlannedData, variant: str, jobs: Jobs) -> Settings:
    """Plan one cell of the study, and give the folders that the report reads for it."""
    label = [data.name, variant, method.recipe["method"]]
    inputs = {"data": data.folder, "split": data.splits[variant]}
    shared = _plan_shared_steps(method, data, label[:2], inputs, jobs)
    trained, validated = [], []
    for folds in [[fold] for fold in data.folds] if method.facts["heavy"] else [data.folds]:
        numbered = [*label, "r{}f{}".format(*folds[0]) if len(folds) < len(data.folds) else ""]
        settings = {"folds": folds, "search": method.search}
        trained.append(_add_fit(method, data, "train", numbered, settings, inputs | shared, jobs))
        if method.scoring["decision"]["rule"] in TUNED_RULES:
            chosen = inputs | {"trained": trained[-1]}
            validated.append(
                _add_fit(method, data, "validate", [*numbered, "validate"], {"folds": folds}, chosen, jobs)
            )
    evaluated = jobs.add(
        "evaluate",
        "evaluate",
        label,
        method.scoring | {"folds": data.folds, "metrics": METRICS},
        inputs=inputs | {"trained": trained, "validated": validated},
        code=[f"mlcbench.{target}" for target in set(METRICS.values())],
    )
    return {"trained": trained, "evaluated": evaluated}


def plan_model(method: PlannedMethod, data: PlannedData, jobs: Jobs) -> str:
    settings = {"folds": [[0, 0]], "search": method.search, "decision": method.scoring["decision"]}
    label = [data.name, method.recipe["method"], "model"]
    return _add_fit(method, data, "final_model", label, settings, {"data": data.folder}, jobs)


def _add_fit(
    method: PlannedMethod,
    data: PlannedData,
    step: str,
    label: list[str],
    settings: Settings,
    inputs: Settings,
    jobs: Jobs,
) -> str:
    resources = (HEAVY if method.facts["heavy"] else {"runtime": 720, "priority": 10}).copy()
    if limit := method.setting("time_limit"):
        resources["runtime"] = math.ceil(limit * len(settings["folds"]) / 60) + 5
    if method.facts["params"].get("device") == "cuda":
        resources |= {"gpu": 1, "group": None}
    return jobs.add(
        "train",
        step,
        label,
        settings
        | {"recipe": method.recipe, "seed": data.seed, "file_contents": _file_facts(method, "content")},
        inputs=inputs | {"downloads": list(_file_facts(method, "download").values())},
        code=method.code,
        context={"time_limit": limit, "files": _file_facts(method, "path"), "own_code": _own_code(method)},
        resources=resources | method.study["resources"] | method.entry.get("resources", {}),
    )


def _plan_shared_steps(
    method: PlannedMethod, data: PlannedData, label: list[str], inputs: Settings, jobs: Jobs
) -> Settings:
    """Costly transforms and resampling are jobs of their own, which methods with equal settings share."""
    preparation, resampler = method.facts["preparation"], method.facts["resample"]
    vectors = method.files.get((preparation["tokens"] or {}).get("vectors", ""), {})
    if vectors:
        preparation = preparation | {"tokens": preparation["tokens"] | {"vectors": None}}
    settings = {"preparation": preparation, "folds": data.folds, "vectors_content": vectors.get("content")}
    context = {"vectors": vectors.get("path")}
    inputs = inputs | {"download": vectors.get("download")}
    steps: Settings = {"transformed": None, "resampled": None}
    if preparation["pca"] or (data.has_text and preparation["text_as"] != "raw"):
        form = "pca" if preparation["pca"] else preparation["text_as"]
        steps["transformed"] = jobs.add(
            "preprocess",
            "transform",
            [*label, form],
            settings,
            inputs=inputs,
            context=context,
            resources={"mem_mb": 8000},
        )
    if resampler:
        fixed_seed = method.recipe["params"].get("random_state")
        steps["resampled"] = jobs.add(
            "resample",
            "resample",
            [*label, method.facts["resamplers"][0]],
            settings | {"resample": resampler, "seed": data.seed, "random_state": fixed_seed},
            inputs=inputs | {"transformed": steps["transformed"]},
            code=[target_of(RESAMPLERS, "resampler", method.facts["resamplers"][0])],
            context=context,
        )
    return steps


def _names_a_file(key: str, text: str, folder: Path) -> bool:
    """Such a parameter is relative to the study, and editing the file reruns the method."""
    if key == "vectors":
        return text != "learned"
    if key == "embeddings":
        return os.path.isdir(folder / Path(text).expanduser())
    return "." in text and os.path.isfile(folder / text)


def _plan_file(name: str, folder: Path, jobs: Jobs) -> Settings:
    """Word vectors or a pretrained model: a catalogue entry, or a path relative to the study."""
    if name in catalogue():
        download, files = plan_download(name, jobs)
        return {"path": files["path"], "content": None, "download": download}
    path = folder / Path(name).expanduser()
    members = sorted(member for member in path.rglob("*") if member.is_file()) if path.is_dir() else [path]
    return {
        "path": str(path),
        "content": digest(list(map(jobs.fingerprints.file, members))),
        "download": None,
    }


def _file_facts(method: PlannedMethod, key: str) -> Settings:
    return {name: file[key] for name, file in method.files.items()}


def _own_code(method: PlannedMethod) -> bool:
    return not all(target.startswith("mlcbench.") for target in method.code)


def _texts(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Every string in nested settings, with the key that it stands under."""
    if isinstance(value, str):
        yield key.rpartition("__")[2], value
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _texts(item, str(name))
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, key)
