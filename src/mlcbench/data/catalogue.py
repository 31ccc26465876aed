"""The data sets known by name, and where their files may already be on this machine."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from mlcbench.paths import CONFIG


def mirror_folders() -> list[Path]:
    """The folders searched before any network use, in order."""
    listed = os.environ.get("MLCBENCH_DATA", "").split(os.pathsep)
    folders = [Path(folder).expanduser().absolute() for folder in listed if folder]
    return [*folders, Path("resources").absolute(), CONFIG / "data"]


@cache
def catalogue() -> dict[str, dict[str, Any]]:
    """Every entry of config/catalogue/. Each file's record also names its `dataset`."""
    entries: dict[str, dict[str, Any]] = {}
    for path in sorted((CONFIG / "catalogue").glob("*.yaml")):
        entries |= yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    for name, entry in entries.items():
        entry["files"] = {role: file | {"dataset": name} for role, file in (entry.get("files") or {}).items()}
    return entries


def local_copies(file: dict[str, Any]) -> list[Path]:
    """The files in the mirror folders that bear this one's name. Their content is not checked."""
    places = [file.get("mirror"), Path(file.get("dataset", ""), file["name"]), file["name"]]
    paths = (folder / place for folder in mirror_folders() for place in places if place)
    return [path for path in dict.fromkeys(paths) if os.path.isfile(path)]


def find_local(file: dict[str, Any]) -> Path | None:
    return next(iter(local_copies(file)), None)
