"""Whose results a folder holds, so that a slice or another study file never replaces them."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from mlcbench.errors import InputError
from mlcbench.paths import SLICE, atomic
from mlcbench.study.tasks import Publication

RECORD = ".published.json"


class Published(NamedTuple):
    """The record beside a report; see `Publication`."""

    study_file: str
    is_slice: bool
    jobs: list[str]


def read_record(folder: Path) -> Published | None:
    """None if the folder has no record, or a damaged one."""
    try:
        return Published(**json.loads((folder / RECORD).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def write_record(publication: Publication, figures: Path) -> Path:
    """Claim the publication's folder for the job in `figures`, and give the record's path."""
    record = Published(publication.study_file, publication.is_slice, [*publication.jobs, str(figures)])
    with atomic(publication.folder / RECORD) as scratch:
        scratch.write_text(json.dumps(record._asdict()))
    return publication.folder / RECORD


def destination(results: Path, study_file: Path, is_slice: bool) -> Path:
    """Where this run's results go: a slice keeps out of the way of a whole study's results."""
    record = read_record(results)
    if record and os.path.exists(record.study_file) and not study_file.samefile(record.study_file):
        raise InputError(
            f"{results} holds the results of another file, {record.study_file}. "
            f"Change `study` in {study_file.name}, or move that folder away"
        )
    holds_the_whole = not record.is_slice if record else (results / "metrics.parquet").exists()
    return results / SLICE if is_slice and holds_the_whole else results
