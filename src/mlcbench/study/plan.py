"""Every job of a study. Any mistake in the study is found here, before a job starts."""

from fnmatch import fnmatchcase

from mlcbench.errors import InputError, unknown_name
from mlcbench.paths import CONFIG, PACKAGE, add_user_code, file_name
from mlcbench.study.datasets import PlannedData, plan_dataset
from mlcbench.study.fingerprint import Fingerprints
from mlcbench.study.jobs import Jobs
from mlcbench.study.methods import describe_method, plan_model, plan_runs
from mlcbench.study.settings import Settings, at, expand_variants

SHOWN = ("study", "title", "description", "seed", "rank_by", "metrics", "search", "decision")


def make_plan(study: Settings) -> Settings:
    add_user_code(study["folder"])
    fingerprints = Fingerprints()
    jobs = Jobs(study["study"], fingerprints)
    datasets: dict[str, PlannedData] = {}
    methods, cells, models = {}, [], []
    for index, entry in _selected(study, "datasets"):
        with at(f"{study['file']}: datasets[{index}]"):
            datasets[entry["name"]] = plan_dataset(entry, study, jobs)
    for index, entry in _selected(study, "methods"):
        with at(f"{study['file']}: methods[{index}]"):
            method = describe_method(entry, study, jobs)
            methods[entry["name"]] = method.shown
            for data, variants in _chosen(entry, study, datasets):
                names = {"dataset": data.name, "method": entry["name"]}
                cells += [names | {"variant": key} | plan_runs(method, data, key, jobs) for key in variants]
                if study["save_models"] and variants:
                    path = (
                        f"results/{study['study']}/models/{file_name(data.name)}/{file_name(entry['name'])}"
                    )
                    models.append(names | {"folder": plan_model(method, data, jobs), "path": path})

    report_files = [*(PACKAGE / "report").rglob("*"), *(CONFIG / "published").glob("*")]
    report_files = sorted(path for path in report_files if path.is_file() and path.suffix != ".pyc")
    sources = [path.relative_to(PACKAGE.parent) for path in report_files if path.suffix == ".py"]
    figures = jobs.add(
        "figures",
        "figures",
        ["report"],
        {
            "study": {key: study[key] for key in SHOWN},
            # Lists, because their order shows in the report.
            "datasets": [[name, data.shown, data.folder] for name, data in datasets.items()],
            "methods": list(methods.items()),
            "cells": cells,
            "models": models,
            "claims": study["claims"],
            "assets": [fingerprints.file(path) for path in report_files if path.suffix != ".py"],
        },
        inputs={
            "results": [cell["evaluated"] for cell in cells] + [model["folder"] for model in models],
            "data": [data.folder for data in datasets.values()],
        },
        code=[".".join(path.with_suffix("").parts) for path in sources],
    )
    fingerprints.save()
    return {"jobs": jobs.by_folder, "figures": figures, "spent": jobs.spent, "user_code": study["folder"]}


def _selected(study: Settings, key: str) -> list[tuple[int, Settings]]:
    """The entries that `only` leaves, with their places in the study."""
    names = [entry["name"] for entry in study[key]]
    wanted = study["only"].get(key, names)
    for name in sorted(set(wanted) - set(names)):
        raise InputError(f"{study['file']}: only.{key}: {unknown_name('name', name, names)}")
    return [(index, entry) for index, entry in enumerate(study[key]) if entry["name"] in wanted]


def _chosen(
    entry: Settings, study: Settings, datasets: dict[str, PlannedData]
) -> list[tuple[PlannedData, list[str]]]:
    """The data sets and variants that a method runs on."""
    variants = {each["name"]: expand_variants(each.get("variants", {})) for each in study["datasets"]}
    names = entry.get("datasets", list(variants))
    for name in sorted(set(names) - set(variants)):
        raise InputError(f"datasets: {unknown_name('data set', name, variants)}")
    own, only = entry.get("variants", ["*"]), study["only"].get("variants", ["*"])
    known = [key for keys in variants.values() for key in keys]
    for pattern in own + only:
        if not any(fnmatchcase(key, pattern) for key in known):
            raise InputError(f"variants: {unknown_name('variant', pattern, known)}")

    def wanted(key: str) -> bool:
        return all(any(fnmatchcase(key, pattern) for pattern in patterns) for patterns in (own, only))

    return [(data, list(filter(wanted, data.splits))) for name, data in datasets.items() if name in names]
