"""Resample, for a replay: all rows at once, so that rows made from test rows reach training."""

from pathlib import Path

import numpy as np

from mlcbench.data.store import write_rows, write_table
from mlcbench.errors import Declined, InputError
from mlcbench.stages.stored import Folds
from mlcbench.stages.transform import prepare
from mlcbench.study.tasks import ALL_ROWS, ResampleFirst


def run(task: ResampleFirst, folder: Path) -> None:
    """Write the prepared and resampled rows into `folder`, as a read job would."""
    folds = Folds(task)
    seed = folds.seed(task.seed, ALL_ROWS) if task.random_state is None else task.random_state
    try:
        data = prepare(task, folds, ALL_ROWS).data
        change = data.resampling(task.resample, seed)
    except Declined as reason:
        raise InputError(f"replays: resample_first cannot run on this data: {reason}") from None
    resampled, kept = data.resampled(change), change.kept(len(data.truth))
    write_rows(folder / "features.parquet", [{"X": resampled.X}])
    write_rows(folder / "labels.parquet", [{"Y": resampled.truth}])

    # An added row joins the group of its seed row, but is taken for a copy of none.
    rows = {"row": np.arange(len(resampled.truth))}
    if (groups := folds.data.column("group")) is not None:
        rows["group"] = groups[[*kept, *(origins[0] for origins in change.origins)]]
    for name in "copy", "equal":
        if (numbers := folds.data.column(name)) is not None:
            rows[name] = np.append(numbers[kept], numbers.max() + 1 + np.arange(len(change.Y)))
    write_table(folder / "rows.parquet", rows, feature_names=None, layout={}, checksums={})
