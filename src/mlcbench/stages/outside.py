"""In place of training: the scores that another program gave for the exported folds."""

from pathlib import Path

import numpy as np

from mlcbench.data.lineage import Lineage
from mlcbench.data.predictions import Predictions
from mlcbench.data.score_tables import read_scores
from mlcbench.data.store import batch_slices, write_rows
from mlcbench.errors import InputError
from mlcbench.stages.runs import Run
from mlcbench.stages.stored import Folds
from mlcbench.study.tasks import Outside


def run(task: Outside, folder: Path) -> None:
    """Write each fold's scores and record into `folder`, as a train job would."""
    folds, files = Folds(task), (Path(file.path) for file in task.files)
    for fold in task.folds:
        rows = folds.rows(fold)
        ids, names = folds.data.ids(rows.test), folds.labels(fold).space.names
        scores, chosen = read_scores(path := next(files), ids, names), None
        if task.probabilities and (scores.min() < 0 or scores.max() > 1):
            raise InputError(
                f"{path}: its scores run from {scores.min():.3g} to {scores.max():.3g}, so they are no "
                "probabilities. Say where a label begins, as with `decision: {rule: threshold, value: 0}`"
            )
        if task.has_labels:
            chosen = read_scores(path := next(files), ids, names)
            if not np.isin(chosen, (-1, 0, 1)).all():
                raise InputError(f"{path}: a chosen label must be 1, and any other 0 or -1")
        whole = Predictions.of(rows.test, scores, None if chosen is None else chosen > 0)
        if lineage := Lineage.of(folds.labels(fold).space):
            whole = lineage.followed(whole)
        write_rows(
            fold.file(folder, "scores"), (whole[part].blocks() for part in batch_slices(*scores.shape))
        )
        record = Run(*fold, train_rows=len(rows.train), test_rows=len(ids), hidden_share=rows.hidden_share)
        record.write(folder)
