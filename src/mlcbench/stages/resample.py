"""Resample: the training rows to add and drop in each fold, and where each added row came from."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from mlcbench.data.store import RowFile, read_table, write_rows, write_table
from mlcbench.errors import Declined
from mlcbench.resample.base import Resampling
from mlcbench.stages.folds import Folds, fit_seed, fold_file, preparation_of


def run(job: dict[str, Any], folder: Path) -> None:
    folds = Folds(job)
    for repeat, fold in job["folds"]:
        with suppress(Declined):  # the train job meets the same refusal, and records it
            data = folds.prepared(repeat, fold, preparation_of(job)).data
            seed = fit_seed(job, repeat, fold) if job["random_state"] is None else job["random_state"]
            change = data.resampling(job["resample"], seed)
            write_rows(fold_file(folder, "added", repeat, fold), [{"X": change.X, "Y": change.Y}])
            origins = pa.array([rows.astype(np.int64) for rows in change.origins], pa.list_(pa.int64()))
            write_table(fold_file(folder, "origins", repeat, fold), {"rows": origins})
            write_table(fold_file(folder, "dropped", repeat, fold), {"row": change.dropped.astype(np.int64)})


def read_resampling(folder: str | None, repeat: int, fold: int) -> Resampling | None:
    if not folder or not fold_file(folder, "dropped", repeat, fold).exists():
        return None
    added = RowFile(fold_file(folder, "added", repeat, fold)).read()
    origins = [
        rows.values.to_numpy() for rows in read_table(fold_file(folder, "origins", repeat, fold))["rows"]
    ]
    dropped = read_table(fold_file(folder, "dropped", repeat, fold))["row"].to_numpy()
    return Resampling(dropped, added["X"], added["Y"], origins)
