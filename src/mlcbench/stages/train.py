"""Train: tune and fit one method on some folds, and score their test rows."""

import json
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from mlcbench.data.features import take_rows
from mlcbench.data.store import Blocks, write_rows, write_table
from mlcbench.protocol.recipe import build, parameters_of
from mlcbench.stages.fitting import Clock, method_for, scored, tune
from mlcbench.stages.folds import Folds, fit_seed, fold_file
from mlcbench.stages.resample import read_resampling
from mlcbench.stages.supervisor import Record, supervise

EXAMPLE_ROWS = 64


def run(job: dict[str, Any], folder: Path) -> bool:
    return supervise(partial(fit, job, Folds(job), folder), job, folder)


def fit(job: dict[str, Any], folds: Folds, folder: Path, repeat: int, fold: int) -> Record:
    seed, rows = fit_seed(job, repeat, fold), folds.rows(repeat, fold)
    default = method_for(job, seed)
    default.check_kind(folds.features.notes["kind"])
    clock = Clock()
    chosen: dict[str, Any] = {}
    artefacts = {}
    if job["search"]:
        raw = folds.raw(repeat, fold)
        with clock("search"):
            chosen, artefacts["search"] = tune(job, raw, seed)
    method = method_for(job, seed, chosen)

    # The earlier stages worked with the default settings; a search may have chosen others.
    same_features = vars(method.preparation()) == vars(default.preparation())
    prepared = folds.prepared(repeat, fold, method.preparation(), stored=same_features)
    data, change = prepared.data, None
    if method.resample:
        if same_features and method.resample == default.resample:
            change = read_resampling(job["resampled"], repeat, fold)
        change = change or data.resampling(method.resample, method.random_state)
        data = data.resampled(change)
    data.checkpoints = folder / f".checkpoints-r{repeat}f{fold}"
    data.checkpoints.mkdir(exist_ok=True)
    with clock("fit"):
        method.learn(data)

    def batches() -> Iterator[Blocks]:
        for number, X in enumerate(prepared.test):
            with clock("predict"):
                blocks = scored(method, X, len(rows.columns))
            if number == 0:
                artefacts.update(prepared.artefacts | method.artefacts(take_rows(X, slice(EXAMPLE_ROWS))))
            yield blocks

    write_rows(fold_file(folder, "scores", repeat, fold), batches())
    for name, table in artefacts.items():
        write_table(fold_file(folder, f"artefact-{name}", repeat, fold), table)
    shutil.rmtree(data.checkpoints)
    return clock.seconds | {
        "parameters": json.dumps(parameters_of(build(job["recipe"], chosen=chosen))),
        "chosen": json.dumps(chosen),
        "seed": method.random_state,
        "device": getattr(method, "device", "cpu"),
        "train_rows": len(rows.train),
        "test_rows": len(rows.test),
        "rows_added": len(change.Y) if change else 0,
        "rows_dropped": len(change.dropped) if change else 0,
        "hidden_share": rows.hidden_share,
    }
