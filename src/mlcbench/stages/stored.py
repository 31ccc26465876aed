"""The files that the preprocess stage wrote, as later stages see them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from mlcbench.data.copies import joined
from mlcbench.data.features import Features
from mlcbench.data.labels import Labels
from mlcbench.data.store import SMALL_BYTES, RowFile, read_notes, read_table
from mlcbench.errors import Declined
from mlcbench.methods.base import Artefacts
from mlcbench.methods.training import Training
from mlcbench.preprocess.preparation import Preparation
from mlcbench.seeds import derive_seed
from mlcbench.study.tasks import FoldNumber, OnFolds

VECTORS = "vectors.parquet"  # in an encode job's folder
REMEMBERED_FOLDS = 10  # those whose rows and labels stay in memory
REMEMBERED_SMALL_FOLDS = 1000  # those whose labels stay for the later tasks of a batch
ROW_LISTS = ("train", "validation", "test", "columns")
FOLD_SCHEMA = pa.schema(
    [("repeat", pa.int32()), ("fold", pa.int32()), ("declined", pa.string()), ("hidden_share", pa.float64())]
    + [(name, pa.list_(pa.int64())) for name in ROW_LISTS]
)


class StoredData:
    """A data set in the `folder` of its read job."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)
        notes = read_notes(self.folder / "rows.parquet")
        self.feature_names: list[str] = notes["feature_names"] or []
        self.layout: dict[str, Any] = notes["layout"]
        self.checksums: dict[str, str] = notes["checksums"]

    @cached_property
    def features(self) -> RowFile:
        """Every row's features, to be read in parts."""
        return RowFile(self.folder / "features.parquet")

    @cached_property
    def labels(self) -> Labels:
        """Every row's labels, the test rows' among them."""
        return RowFile(self.folder / "labels.parquet").read()["Y"]

    def column(self, name: str) -> np.ndarray | None:
        """Each row's `group`, `part`, `time`, `copy` or `equal`, if the data set has them."""
        return self._rows[name].to_numpy() if name in self._rows.column_names else None

    def ids(self, rows: np.ndarray) -> list[str]:
        """These rows' ids if every row has one of its own, and otherwise their numbers from 0."""
        return [*map(str, rows if self._keys is None else self._keys[rows])]

    @cached_property
    def _keys(self) -> np.ndarray | None:
        own = self.column("id")
        return own if own is not None and len(set(own) - {"", None}) == len(own) else None

    @cached_property
    def _rows(self) -> pa.Table:
        return read_table(self.folder / "rows.parquet")


@dataclass(frozen=True)
class FoldRows:
    """Positions in the data set: of a fold's rows, and of the labels that its variant keeps."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    columns: np.ndarray
    hidden_share: float


@dataclass(frozen=True)
class Prepared:
    """A fold's training rows, its test rows in batches, and what the preparation has to show."""

    data: Training
    test: Iterator[Features]
    artefacts: Artefacts


class Folds:
    """A task's features and training labels. With a split, nothing here opens the test rows' labels."""

    def __init__(self, task: OnFolds) -> None:
        self.data, self.split = StoredData(task.data), task.split
        self._table = read_table(Path(task.split, "folds.parquet")) if task.split else None
        self._groups = joined(
            self.data.column("group"), self.data.column("copy") if task.group_copies else None
        )
        for file in filter(Path.exists, (Path(folder, VECTORS) for folder in task.encoded)):
            from mlcbench.preprocess.encoders.step import use_stored

            use_stored(file)

    def groups(self, rows: np.ndarray) -> np.ndarray | None:
        """A number for each of these rows, shared by those that belong together."""
        return None if self._groups is None else self._groups[rows]

    def seed(self, seed: int, fold: FoldNumber) -> int:
        """From the data set's `seed`. All methods get the same on a fold, so comparisons are paired."""
        return derive_seed(seed, "fit", *fold) if self.split else derive_seed(seed, "model")

    @lru_cache(REMEMBERED_FOLDS)  # noqa: B019
    def rows(self, fold: FoldNumber) -> FoldRows:
        """Raises Declined if the variant cannot be had in this fold."""
        if self._table is None:
            none, (rows, labels) = np.arange(0), self.data.labels.shape
            return FoldRows(np.arange(rows), none, none, np.arange(labels), 0.0)
        table = self._table
        index = [*zip(table["repeat"].to_pylist(), table["fold"].to_pylist(), strict=True)].index(fold)
        if reason := table["declined"][index].as_py():
            raise Declined(reason)
        lists = {name: table[name][index].values.to_numpy() for name in ROW_LISTS}
        return FoldRows(**lists, hidden_share=table["hidden_share"][index].as_py())

    @lru_cache(REMEMBERED_FOLDS)  # noqa: B019
    def labels(self, fold: FoldNumber) -> Labels:
        """Those of the training rows, then those of the validation rows."""
        if not self.split:
            return self.data.labels
        status = (path := fold.file(self.split, "labels")).stat()
        return _small_labels(path, status.st_ctime_ns) if status.st_size <= SMALL_BYTES else _labels(path)

    def raw(self, fold: FoldNumber) -> Training:
        """The training and validation rows as they were read."""
        rows = self.rows(fold)
        return self._training(fold, self.data.features, rows.train, rows.validation)

    def prepare(self, fold: FoldNumber, raw: Training, preparation: Preparation) -> Prepared:
        """Fit `preparation` on the fold's `raw` rows now."""
        data, batches = raw.prepared(preparation), self.data.features.batches(self.rows(fold).test)
        return Prepared(
            data, (preparation.transform(batch["X"]) for batch in batches), preparation.artefacts()
        )

    def transformed(self, fold: FoldNumber, folder: str | None) -> Prepared | None:
        """The fold as the transform job of that `folder` stored it, if there is one and it did."""
        if not folder or not fold.file(folder, "features").exists():
            return None
        rows, file = self.rows(fold), RowFile(fold.file(folder, "features"))
        train, validation, test = np.split(
            np.arange(len(file)), np.cumsum([len(rows.train), len(rows.validation)])
        )
        batches = (batch["X"] for batch in file.batches(test))
        return Prepared(self._training(fold, file, train, validation), batches, file.notes["artefacts"])

    def _training(
        self, fold: FoldNumber, file: RowFile, train: np.ndarray, validation: np.ndarray
    ) -> Training:
        labels, rows, times = self.labels(fold), self.rows(fold).train, self.data.column("time")
        data = Training(file.read(train)["X"], labels[: len(train)], labels.space.texts or labels.space.names)
        return replace(
            data,
            groups=self.groups(rows),
            times=None if times is None else times[rows],
            validation=Training(file.read(validation)["X"], labels[len(train) :])
            if len(validation)
            else None,
        )


def _labels(path: Path) -> Labels:
    return RowFile(path).read()["Y"]


@lru_cache(REMEMBERED_SMALL_FOLDS)
def _small_labels(path: Path, changed_ns: int) -> Labels:
    return _labels(path)
