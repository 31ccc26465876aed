"""Preprocess, first step: raw files of any format to features.parquet and labels.parquet."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mlcbench.data.features import kind_of
from mlcbench.data.loading import read
from mlcbench.data.profile import profile
from mlcbench.data.sources import Source
from mlcbench.data.store import write_rows, write_table
from mlcbench.errors import InputError
from mlcbench.paths import sha256_of


def run(job: dict[str, Any], folder: Path) -> None:
    files = {role: Path(path) for role, path in job["files"].items()}
    checksums = {role: sha256_of(path) for role, path in files.items()}
    for role, (_, planned) in job.get("content", {}).items():
        if checksums[role] != planned:
            raise InputError(f"{files[role]} changed after this run started; run the study again")
    data = read(Source(job["format"], files, job["options"]), job.get("shape"))
    write_rows(folder / "features.parquet", [{"X": data.X}], kind=kind_of(data.X))
    write_rows(folder / "labels.parquet", [{"Y": sparse.csr_matrix(data.Y)}])
    groups = None if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
    rows = {"row": np.arange(len(data.Y)), "id": data.ids, "part": data.parts, "group": groups}
    write_table(
        folder / "rows.parquet",
        {name: column for name, column in rows.items() if column is not None},
        label_names=data.label_names,
        label_texts=data.label_texts or data.label_names,
        feature_names=data.feature_names,
        layout=data.layout,
        checksums={files[role].name: checksum for role, checksum in checksums.items()},
    )
    write_table(folder / "profile.parquet", {key: [value] for key, value in profile(data).items()})
