"""Train: tune and fit one method on some folds, and score their test rows."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np

from mlcbench.data.features import count_rows, take_rows
from mlcbench.data.predictions import Predictions
from mlcbench.data.store import write_rows, write_table
from mlcbench.methods.base import Method
from mlcbench.methods.training import Training
from mlcbench.numerics.notes import collected_notes
from mlcbench.protocol.building import build, parameters_of
from mlcbench.protocol.predicting import predict
from mlcbench.protocol.timing import TimedChain
from mlcbench.resample.factory import ResamplerSetting, as_mapping
from mlcbench.stages.fitting import new_run, timed, tune
from mlcbench.stages.resample import read_resampling
from mlcbench.stages.runs import Run
from mlcbench.stages.stored import Folds
from mlcbench.stages.supervisor import supervise
from mlcbench.study.tasks import FoldNumber, Outcome, Train

EXAMPLE_ROWS = 64


class FoldChain(TimedChain):
    """Takes what earlier jobs stored, where a search chose the settings that they worked with."""

    def __init__(
        self, task: Train, folds: Folds, fold: FoldNumber, chosen: Method, run: Run, folder: Path
    ) -> None:
        super().__init__(partial(timed, run, "fit"))
        self.folds, self.fold, self.run = folds, fold, run
        self.checkpoints = fold.file(folder, ".checkpoints", suffix="")
        if task.recipe.own_packages:  # our own methods make it when they first save
            self.checkpoints.mkdir(exist_ok=True)
        same_features = asdict(chosen.preparation()) == task.preparation
        same_rows = same_features and chosen.resample and as_mapping(chosen.resample) == task.resample
        self.stored = folds.transformed(fold, task.transformed) if same_features else None
        self.change = read_resampling(task.resampled, fold) if same_rows else None

    def raw(self) -> Training:
        """The rows to start from. If they are stored prepared, only their form is needed."""
        if not self.stored:
            return self.folds.raw(self.fold)
        return Training(self.folds.data.features.read(np.arange(0))["X"], self.stored.data.truth[:0])

    def prepare(self, method: Method, raw: Training) -> Training:
        self.prepared = self.stored or self.folds.prepare(self.fold, raw, method.preparation_)
        return self.prepared.data

    def resample(self, method: Method, data: Training, resampler: ResamplerSetting) -> Training:
        change = self.change or data.resampling(resampler, method.random_state)
        self.run.rows_added, self.run.rows_dropped = len(change.Y), len(change.dropped)
        return data.resampled(change)

    def learn(self, method: Method, data: Training) -> None:
        data.checkpoints = self.checkpoints
        super().learn(method, data)


def run(task: Train, folder: Path) -> Outcome:
    """Fit the folds that `folder` still lacks."""
    return supervise(partial(fit, task, Folds(task), folder), task, folder)


def fit(task: Train, folds: Folds, folder: Path, fold: FoldNumber) -> Run:
    """Write one fold's scores and artefacts."""
    rows, record = folds.rows(fold), replace(new_run(fold), rows_added=0, rows_dropped=0)
    chosen, artefacts = tune(task, folds, fold, record)
    as_written = build(replace(task.recipe, paths={}), chosen=chosen)
    chain = FoldChain(task, folds, fold, as_written, record, folder)
    with collected_notes() as notes:
        method = build(task.recipe, folds.seed(task.seed, fold), chosen).fit_raw(chain.raw(), chain)
    if notes:
        artefacts["notes"] = {"note": notes}

    def batches() -> Iterator[Predictions]:
        done = 0
        for X in chain.prepared.test:
            if not done:
                artefacts.update(
                    chain.prepared.artefacts | method.artefacts(take_rows(X, slice(EXAMPLE_ROWS)))
                )
            waiting = predict(method, X, rows.test[done : (done := done + count_rows(X))], len(rows.columns))
            while True:
                with timed(record, "predict"):
                    batch = next(waiting, None)
                if batch is None:
                    break
                yield batch

    write_rows(fold.file(folder, "scores"), (batch.blocks() for batch in batches()))
    for name, table in artefacts.items():
        write_table(fold.file(folder, f"artefact-{name}"), table)
    if chain.checkpoints.exists():
        shutil.rmtree(chain.checkpoints)
    return replace(
        record,
        parameters=json.dumps(parameters_of(as_written)),
        seed=method.random_state,
        device=getattr(method, "device", "cpu"),
        train_rows=len(rows.train),
        test_rows=len(rows.test),
        hidden_share=rows.hidden_share,
    )
