"""Preprocess, third step: fit PCA, TF-IDF or a vocabulary on each fold's training rows, and apply it."""

from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from mlcbench.data.store import write_rows
from mlcbench.errors import Declined
from mlcbench.stages.folds import Folds, fold_file, preparation_of


def run(job: dict[str, Any], folder: Path) -> None:
    folds = Folds(job)
    for repeat, fold in job["folds"]:
        with suppress(Declined):  # the train job meets the same refusal, and records it
            prepared = folds.prepared(repeat, fold, preparation_of(job))
            known = [part.X for part in (prepared.data, prepared.data.validation) if part]
            batches = ({"X": X} for X in chain(known, prepared.test))
            write_rows(fold_file(folder, "features", repeat, fold), batches, artefacts=prepared.artefacts)
