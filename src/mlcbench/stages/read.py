"""Preprocess, first step: raw files of any format to Parquet."""

from pathlib import Path

import numpy as np

from mlcbench.data.copies import find_equals
from mlcbench.data.loading import read
from mlcbench.data.profile import profile
from mlcbench.data.store import write_rows, write_table
from mlcbench.paths import sha256_of
from mlcbench.study.tasks import Read


def run(task: Read, folder: Path) -> None:
    """Write the features, labels, facts of each row and profile into `folder`."""
    data = read(task.source)
    write_rows(folder / "features.parquet", [{"X": data.X}])
    write_rows(folder / "labels.parquet", [{"Y": data.labels}])
    groups = None if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
    rows = {
        "row": np.arange(len(data.labels)),
        "id": data.ids,
        "part": data.parts,
        "group": groups,
        "copy": data.copies,
        "time": data.times,
    }
    rows["equal"] = None if data.copies is None else find_equals(data.X)
    write_table(
        folder / "rows.parquet",
        {name: column for name, column in rows.items() if column is not None},
        feature_names=data.feature_names,
        layout=data.layout,
        checksums={path.name: sha256_of(path) for path in task.source.files.values()},
    )
    write_table(folder / "profile.parquet", {key: [value] for key, value in profile(data).items()})
