"""Train, for `save_models`: tune and fit on all rows, and save the method. No metric comes from it."""

from functools import partial
from pathlib import Path

import numpy as np

from mlcbench.data.features import take_rows
from mlcbench.models.file import save_model
from mlcbench.models.model import Model
from mlcbench.protocol.building import build
from mlcbench.protocol.predicting import predict
from mlcbench.protocol.timing import TimedChain
from mlcbench.stages.fitting import new_run, timed, tune
from mlcbench.stages.runs import Run
from mlcbench.stages.stored import Folds
from mlcbench.stages.supervisor import supervise
from mlcbench.study.tasks import FinalModel, FoldNumber, Outcome

TRIAL_ROWS = 64


def run(task: FinalModel, folder: Path) -> Outcome:
    """Write the model and the record of its fit into `folder`."""
    return supervise(partial(fit_and_save, task, Folds(task), folder), task, folder)


def fit_and_save(task: FinalModel, folds: Folds, folder: Path, fold: FoldNumber) -> Run:
    """Write the model, unless its scores for a few rows are not finite."""
    record = new_run(fold)
    chosen, _ = tune(task, folds, fold, record)
    raw, names = folds.raw(fold), folds.data.labels.space.names
    method = build(task.recipe, folds.seed(task.seed, fold), chosen)
    method.fit_raw(raw, TimedChain(partial(timed, record, "fit")))
    rows = np.arange(len(raw.truth))[:TRIAL_ROWS]
    next(predict(method, method.transformed(take_rows(raw.X, rows)), rows, len(names)))
    save_model(Model(method, names, folds.data.layout), fold.file(folder, "model", suffix=""))
    return record
