"""Train, for tuned decision rules: out-of-fold scores of the training rows, with the chosen parameters."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from mlcbench.data.store import write_rows
from mlcbench.errors import Declined
from mlcbench.protocol.search import out_of_fold_scores
from mlcbench.stages.fitting import Clock, method_for
from mlcbench.stages.folds import Folds, fit_seed, fold_file
from mlcbench.stages.supervisor import Record, read_run, supervise


def run(job: dict[str, Any], folder: Path) -> bool:
    return supervise(partial(validate, job, Folds(job), folder), job, folder)


def validate(job: dict[str, Any], folds: Folds, folder: Path, repeat: int, fold: int) -> Record:
    trained = read_run(job["trained"], repeat, fold)
    if not trained or trained["status"] != "ok":
        raise Declined("there is no fit to tune a threshold for")
    seed = fit_seed(job, repeat, fold)
    make = partial(method_for, job, seed, json.loads(trained["chosen"]))
    raw, clock = folds.raw(repeat, fold), Clock()
    with clock("fit"):
        scores = out_of_fold_scores(make, raw, seed)
    write_rows(fold_file(folder, "scores", repeat, fold), [{"scores": scores}])
    return clock.seconds
