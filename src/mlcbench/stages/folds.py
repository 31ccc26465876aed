"""The files that the preprocess stage wrote, as later stages see them: one fold at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from mlcbench.data.features import Features
from mlcbench.data.store import RowFile, read_notes, read_table
from mlcbench.errors import Declined
from mlcbench.methods.training import Training
from mlcbench.preprocess.preparation import Preparation
from mlcbench.seeds import derive_seed

ROW_LISTS = ("train", "validation", "test", "columns")
FOLD_SCHEMA = pa.schema(
    [("repeat", pa.int32()), ("fold", pa.int32()), ("declined", pa.string()), ("hidden_share", pa.float64())]
    + [(name, pa.list_(pa.int64())) for name in ROW_LISTS]
)


def fold_file(folder: str | Path, name: str, repeat: int, fold: int) -> Path:
    return Path(folder, f"{name}-r{repeat}f{fold}.parquet")


def fit_seed(job: dict[str, Any], repeat: int, fold: int) -> int:
    """Every method gets the same seed on a fold, which keeps comparisons paired."""
    return derive_seed(job["seed"], "fit", repeat, fold)


def read_labels(path: Path) -> np.ndarray:
    return RowFile(path).read()["Y"].toarray()


def column_of(table: pa.Table, name: str) -> np.ndarray | None:
    return table[name].to_numpy() if name in table.column_names else None


def preparation_of(job: dict[str, Any]) -> Preparation:
    preparation = Preparation(**job["preparation"])
    if job["vectors"]:
        preparation.tokens = (preparation.tokens or {}) | {"vectors": job["vectors"]}
    return preparation


@dataclass(frozen=True)
class FoldRows:
    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    columns: np.ndarray
    hidden_share: float


@dataclass
class Prepared:
    data: Training
    test: Iterator[Features]
    artefacts: dict[str, dict[str, Any]]


class Folds:
    """Features and training labels. Nothing here opens the data set's full labels."""

    def __init__(self, job: dict[str, Any]) -> None:
        self.job = job
        self.table = read_table(Path(job["split"], "folds.parquet"))

    @cached_property
    def features(self) -> RowFile:
        return RowFile(Path(self.job["data"], "features.parquet"))

    @cached_property
    def _row_facts(self) -> tuple[np.ndarray | None, list[str]]:
        path = Path(self.job["data"], "rows.parquet")
        return column_of(read_table(path), "group"), read_notes(path)["label_texts"]

    def rows(self, repeat: int, fold: int) -> FoldRows:
        numbers = zip(self.table["repeat"].to_pylist(), self.table["fold"].to_pylist(), strict=True)
        index = list(numbers).index((repeat, fold))
        if reason := self.table["declined"][index].as_py():
            raise Declined(reason)
        lists = {name: self.table[name][index].values.to_numpy() for name in ROW_LISTS}
        return FoldRows(**lists, hidden_share=self.table["hidden_share"][index].as_py())

    def raw(self, repeat: int, fold: int) -> Training:
        rows = self.rows(repeat, fold)
        X_validation = self.features.read(rows.validation)["X"] if len(rows.validation) else None
        return self._training(repeat, fold, self.features.read(rows.train)["X"], X_validation)

    def prepared(self, repeat: int, fold: int, preparation: Preparation, stored: bool = True) -> Prepared:
        """The fold after `preparation`: as a transform job stored it, or else computed now."""
        rows = self.rows(repeat, fold)
        path = fold_file(self.job.get("transformed") or "", "features", repeat, fold)
        if stored and self.job.get("transformed") and path.exists():
            file = RowFile(path)
            train, known = len(rows.train), len(rows.train) + len(rows.validation)
            X_validation = file.read(np.arange(train, known))["X"] if known > train else None
            data = self._training(repeat, fold, file.read(np.arange(train))["X"], X_validation)
            test = (batch["X"] for batch in file.batches(np.arange(known, len(file))))
            return Prepared(data, test, file.notes["artefacts"])
        data = self.raw(repeat, fold).prepared(preparation)
        test = (preparation.transform(batch["X"]) for batch in self.features.batches(rows.test))
        return Prepared(data, test, preparation.artefacts())

    def _training(self, repeat: int, fold: int, X: Features, X_validation: Features | None) -> Training:
        rows, (groups, texts) = self.rows(repeat, fold), self._row_facts
        labels = read_labels(fold_file(self.job["split"], "labels", repeat, fold))
        train = len(rows.train)
        data = Training(X, labels[:train], [texts[column] for column in rows.columns])
        data.groups = None if groups is None else groups[rows.train]
        data.validation = None if X_validation is None else Training(X_validation, labels[train:])
        return data
