"""What the train stage's kinds of job share: tuning a method, and the clock."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Literal

import numpy as np

from mlcbench.methods.base import Artefacts
from mlcbench.protocol.building import build
from mlcbench.protocol.recipe import Params
from mlcbench.stages.runs import Run
from mlcbench.stages.stored import Folds
from mlcbench.study.tasks import Fit, FoldNumber


def new_run(fold: FoldNumber) -> Run:
    """A record whose clocks stand at zero."""
    return Run(*fold, fit_seconds=0.0, search_seconds=0.0, predict_seconds=0.0, cpu_seconds=0.0)


@contextmanager
def timed(run: Run, activity: Literal["fit", "search", "predict"]) -> Iterator[None]:
    """Add the block's wall time to the activity's, and its own and its children's CPU time to the run's."""
    wall, cpu = time.perf_counter(), _cpu_seconds()
    yield
    vars(run)[f"{activity}_seconds"] += time.perf_counter() - wall
    vars(run)["cpu_seconds"] += _cpu_seconds() - cpu


def tune(task: Fit, folds: Folds, fold: FoldNumber, run: Run) -> tuple[Params, Artefacts]:
    """The best candidate, and the table of all. The earlier wins a tie, and the defaults come first."""
    chosen, artefacts = {}, {}
    if task.search:
        # Imported here, so that untuned fits do not depend on the code of metrics and splits.
        from mlcbench.protocol.search import qualities

        raw, seed = folds.raw(fold), folds.seed(task.seed, fold)
        make, isolate = partial(build, task.recipe, seed), bool(task.recipe.own_packages)
        with timed(run, "search"):
            quality = qualities(make, raw, task.search, seed, isolate)
        chosen = task.search.candidates[int(np.argmax(quality))]
        artefacts["search"] = {"candidate": [*map(json.dumps, task.search.candidates)], "quality": quality}
    run.chosen = json.dumps(chosen)
    return chosen, artefacts


def _cpu_seconds() -> float:
    return time.process_time() + sum(os.times()[2:4])
