"""Runs a job's fits in child processes, so that an error, a hang or a kill costs only that fit."""

import os
import resource
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from mlcbench import progress
from mlcbench.cache.journal import JOURNAL, Journal
from mlcbench.cache.receipts import described, fold_of
from mlcbench.errors import Declined, InputError
from mlcbench.protocol.isolation import FitStopped, in_this_process, is_isolated, isolated_each
from mlcbench.stages.runs import Run, read_run
from mlcbench.study.tasks import Fit, FoldNumber, Outcome

MAXRSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


def supervise(fit: Callable[[FoldNumber], Run], task: Fit, folder: Path) -> Outcome:
    """Fit and record each fold that has no settled record yet.

    Our own methods keep nothing between fits, and share a process. A user's code gets a new one each time.
    The fits of a batch share the one that they are in: see `stages/__main__.py`.
    """
    done = [
        fold for fold in task.folds if fold.file(folder, "run").exists() and read_run(folder, fold).is_settled
    ]
    waiting, failed = [fold for fold in task.folds if fold not in done], False
    while waiting:
        together = waiting[:1] if task.recipe.own_packages else [*waiting]
        steps = [partial(_measured, fit, fold, folder) for fold in together]
        with closing(
            in_this_process(steps) if is_isolated() else isolated_each(steps, task.time_limit)
        ) as runs:
            for fold in together:
                try:
                    run = next(runs)
                except (FitStopped, Declined, InputError, FloatingPointError, MemoryError) as error:
                    run = _without_result(fold, error)
                _record(run, waiting.pop(0), folder)
                failed |= not run.is_settled
                if run.status != "ok":
                    break
    return Outcome(failed)


def _measured(fit: Callable[[FoldNumber], Run], fold: FoldNumber, folder: Path) -> Run:
    progress.start_fit(folder)
    with suppress(OSError):  # on Linux this resets the peak, which earlier fits of the process have set
        Path("/proc/self/clear_refs").write_text("5")
    run = fit(fold)
    peaks = (resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    run.peak_memory_mb = max(peaks) / MAXRSS_PER_MB
    return run


def _without_result(fold: FoldNumber, error: Exception) -> Run:
    match error:
        case FitStopped():
            return Run(*fold, error.status, error.reason)
        case Declined():
            return Run(*fold, "declined", str(error))
        case FloatingPointError():
            return Run(*fold, "diverged", str(error))
        case MemoryError():
            return Run(*fold, "killed", f"it ran out of memory. {error}".strip())
    return Run(*fold, "failed", str(error))


def _record(run: Run, fold: FoldNumber, folder: Path) -> None:
    print(f"repeat {run.repeat}, fold {run.fold}: {run.status} {run.reason}", flush=True)
    run.write(folder)
    names = [name for name in os.listdir(folder) if name[0] != "." and fold_of(name) == str(fold)]
    Journal(folder / JOURNAL).append(outputs=described(folder, names))
