"""Train, for decision rules that are tuned: scores of held-out training rows, with the chosen parameters."""

import json
from functools import partial
from pathlib import Path

from mlcbench.data.predictions import Predictions
from mlcbench.data.store import write_rows
from mlcbench.errors import Declined
from mlcbench.protocol.building import build
from mlcbench.protocol.search import held_out_predictions
from mlcbench.stages.fitting import new_run, timed
from mlcbench.stages.runs import Run, has_scores, read_run
from mlcbench.stages.stored import Folds
from mlcbench.stages.supervisor import supervise
from mlcbench.study.tasks import FoldNumber, Outcome, Validate

# How a fit that worked on all training rows fails on fewer, as with a constant label. Any other error may
# pass, so it is a failure that the next run tries again.
TOO_FEW_ROWS = (ValueError, LookupError, ArithmeticError, AssertionError)


def run(task: Validate, folder: Path) -> Outcome:
    """Validate the folds that `folder` still lacks."""
    return supervise(partial(validate, task, Folds(task), folder), task, folder)


def validate(task: Validate, folds: Folds, folder: Path, fold: FoldNumber) -> Run:
    """Write the scores, whose ids are positions among the fold's training rows."""
    chosen = {}
    if task.trained and (task.search or not has_scores(task.trained, fold)):
        if (trained := read_run(task.trained, fold)).status != "ok":
            raise Declined("there is no fit to tune a threshold for")
        candidates = task.search.candidates if task.search else [{}]
        chosen = next(candidate for candidate in candidates if json.dumps(candidate) == trained.chosen)
    raw, seed, record = folds.raw(fold), folds.seed(task.seed, fold), new_run(fold)
    make, clock = partial(build, task.recipe, seed, chosen), partial(timed, record, "fit")
    isolate, excused = bool(task.recipe.own_packages), TOO_FEW_ROWS if task.optional else ()
    parts = [*held_out_predictions(make, raw, seed, task.fits, isolate, excused, clock)]
    write_rows(fold.file(folder, "scores"), map(Predictions.blocks, parts))
    return record
