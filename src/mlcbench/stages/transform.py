"""Preprocess, third step: fit PCA, TF-IDF or a vocabulary on each fold's training rows, and apply it."""

from contextlib import suppress
from itertools import chain
from pathlib import Path

from mlcbench.data.store import write_rows
from mlcbench.errors import Declined
from mlcbench.preprocess.preparation import Preparation
from mlcbench.protocol.recipe import with_paths
from mlcbench.stages.stored import Folds, Prepared
from mlcbench.study.tasks import FoldNumber, Transform


def run(task: Transform, folder: Path) -> None:
    """Write each fold's training, validation and test rows into `folder`, in that order."""
    folds = Folds(task)
    for fold in task.folds:
        with suppress(Declined):  # the train job meets the same refusal, and records it
            prepared = prepare(task, folds, fold)
            known = [part.X for part in (prepared.data, prepared.data.validation) if part]
            batches = ({"X": X} for X in chain(known, prepared.test))
            write_rows(fold.file(folder, "features"), batches, artefacts=prepared.artefacts)


def prepare(task: Transform, folds: Folds, fold: FoldNumber) -> Prepared:
    """The fold after the task's preparation."""
    return folds.prepare(fold, folds.raw(fold), Preparation(**with_paths(task.preparation, task.paths)))
