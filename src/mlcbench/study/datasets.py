"""The download and preprocess jobs of a study's data sets."""

from dataclasses import dataclass, field
from pathlib import Path

from mlcbench.data.catalogue import catalogue, find_local
from mlcbench.data.readers.registry import READERS
from mlcbench.data.sources import resolve
from mlcbench.errors import InputError, unknown_name
from mlcbench.registry import target_of
from mlcbench.seeds import derive_seed
from mlcbench.study.jobs import Jobs
from mlcbench.study.settings import Settings, complete_split, expand_variants, fold_numbers

# The keys of a data set's entry that are not the business of its reader.
STUDY_KEYS = ("name", "catalogue", "split", "variants", "optional", "ranked", "credit", "note", "nature")


@dataclass
class PlannedData:
    name: str
    shown: Settings  # what the report says about it
    has_text: bool = False
    folder: str = ""  # the data in Parquet
    splits: dict[str, str] = field(default_factory=dict)  # each variant's folds
    folds: list[list[int]] = field(default_factory=list)
    seed: int = 0


def plan_dataset(entry: Settings, study: Settings, jobs: Jobs) -> PlannedData:
    name = entry["name"]
    options = {key: value for key, value in entry.items() if key not in STUDY_KEYS}
    own_files = "path" in options or "views" in options
    listed_as = entry.get("catalogue") or name
    listed = {} if own_files else _listed(listed_as, options)
    split = complete_split(entry.get("split") or study["split"] or listed.get("split") or {})
    variants = expand_variants(entry.get("variants", {}))
    defaults = {"credit": "", "note": "", "nature": "real", "ranked": True}
    shown = {key: entry.get(key, listed.get(key, default)) for key, default in defaults.items()}
    data = PlannedData(name, shown | {"split": split, "variants": variants})

    if own_files:
        source = resolve(options, Path(study["folder"]))
        files = {role: str(path) for role, path in source.files.items()}
        content = {role: [path.name, jobs.fingerprints.file(path)] for role, path in source.files.items()}
        reading: Settings = {"format": source.format, "options": source.options, "content": content}
        data.has_text, download = bool(source.options.get("text")), None
    else:
        absent = [file["name"] for file in listed.get("files", {}).values() if not find_local(file)]
        if entry.get("optional") and absent:
            place = f"resources/{listed_as}/ or in a folder of MLCBENCH_DATA"
            data.shown["not_run"] = f"Put {', '.join(absent)} in {place}. {data.shown['note']}".strip()
            return data
        download, files = plan_download(listed_as, jobs)
        reading = {key: listed.get(key) or {} for key in ("format", "options", "shape")}
        data.has_text = listed.get("kind") == "text"

    reader = target_of(READERS, "format", reading["format"])
    data.folder = jobs.add(
        "preprocess",
        "read",
        [name, "read"],
        reading | {"name": name},
        inputs={"download": download},
        code=[reader],
        context={"files": files},
        resources={"mem_mb": 8000},
    )
    data.folds = fold_numbers(split)[: study["only"].get("folds")]
    data.seed = derive_seed(study["seed"], name)
    for key, variant in variants.items():
        settings = {"name": name, "split": split, "variant": variant, "seed": data.seed}
        data.splits[key] = jobs.add(
            "preprocess", "split", [name, key, "split"], settings, inputs={"data": data.folder}
        )
    return data


def plan_download(name: str, jobs: Jobs) -> tuple[str | None, dict[str, str]]:
    """The job's folder, and where each of the entry's files will be."""
    entry = catalogue()[name]
    if not entry.get("files"):
        return None, {}
    content = {}
    for file in entry["files"].values():
        # Without a published checksum, a file that the user supplies counts by its own.
        local = None if file.get("sha256") else find_local(file)
        content[file["name"]] = jobs.fingerprints.file(local) if local else file.get("sha256")
    context = {"name": name, "entry": entry}
    folder = jobs.add("download", "download", [name], {"content": content}, context=context)
    return folder, {role: f"{folder}/{file['name']}" for role, file in entry["files"].items()}


def _listed(name: str, options: Settings) -> Settings:
    for key in options:
        raise InputError(
            f"{unknown_name('key', key, [*STUDY_KEYS, 'path'])} (a file of your own needs 'path')"
        )
    datasets = {key: entry for key, entry in catalogue().items() if "format" in entry}
    if name not in datasets:
        raise unknown_name("data set", name, datasets)
    return datasets[name]
