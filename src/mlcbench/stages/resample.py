"""Resample: the training rows to add and drop in each fold, and where each added row came from."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from mlcbench.data.store import RowFile, read_table, write_rows, write_table
from mlcbench.errors import Declined
from mlcbench.resample.base import Resampling
from mlcbench.stages.stored import Folds
from mlcbench.stages.transform import prepare
from mlcbench.study.tasks import FoldNumber, Resample


def run(task: Resample, folder: Path) -> None:
    """Write each fold's added rows, their origins and its dropped rows into `folder`."""
    folds = Folds(task)
    for fold in task.folds:
        with suppress(Declined):  # the train job meets the same refusal, and records it
            data = (folds.transformed(fold, task.transformed) or prepare(task, folds, fold)).data
            seed = folds.seed(task.seed, fold) if task.random_state is None else task.random_state
            change = data.resampling(task.resample, seed)
            write_rows(fold.file(folder, "added"), [{"X": change.X, "Y": change.Y}])
            origins = pa.array([rows.astype(np.int64) for rows in change.origins], pa.list_(pa.int64()))
            write_table(fold.file(folder, "origins"), {"rows": origins})
            write_table(fold.file(folder, "dropped"), {"row": change.dropped.astype(np.int64)})


def read_resampling(folder: str | None, fold: FoldNumber) -> Resampling | None:
    """What the resample job of that `folder` drew, if there is one and it did."""
    if not folder or not fold.file(folder, "dropped").exists():
        return None
    added = RowFile(fold.file(folder, "added")).read()
    origins = [rows.values.to_numpy() for rows in read_table(fold.file(folder, "origins"))["rows"]]
    return Resampling(
        read_table(fold.file(folder, "dropped"))["row"].to_numpy(), added["X"], added["Y"], origins
    )
