"""The record of one fit: a row of runs.parquet."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pyarrow as pa

from mlcbench.data.store import read_table, write_table
from mlcbench.study.tasks import FoldNumber

RUN_SCHEMA = pa.schema(
    [("repeat", pa.int32()), ("fold", pa.int32()), ("status", pa.string()), ("reason", pa.string())]
    + [(f"{name}_seconds", pa.float64()) for name in ("fit", "search", "predict", "cpu")]
    + [("peak_memory_mb", pa.float64()), ("parameters", pa.string()), ("chosen", pa.string())]
    + [("seed", pa.int64()), ("device", pa.string())]
    + [(name, pa.int64()) for name in ("train_rows", "test_rows", "rows_added", "rows_dropped")]
    + [("hidden_share", pa.float64())]
)
SETTLED = frozenset({"ok", "declined"})  # the statuses that another try would not change


@dataclass
class Run:
    """docs/formats.md explains the fields."""

    repeat: int
    fold: int
    status: Literal["ok", "declined", "failed", "diverged", "timeout", "killed"] = "ok"
    reason: str = ""
    fit_seconds: float | None = None
    search_seconds: float | None = None
    predict_seconds: float | None = None
    cpu_seconds: float | None = None
    peak_memory_mb: float | None = None
    parameters: str | None = None
    chosen: str | None = None
    seed: int | None = None
    device: str | None = None
    train_rows: int | None = None
    test_rows: int | None = None
    rows_added: int | None = None
    rows_dropped: int | None = None
    hidden_share: float | None = None

    @property
    def is_settled(self) -> bool:
        """Whether another try would change nothing."""
        return self.status in SETTLED

    def write(self, folder: Path) -> None:
        """Write its fold's file into a job's folder."""
        table = pa.Table.from_pylist([vars(self)], RUN_SCHEMA)
        write_table(FoldNumber(self.repeat, self.fold).file(folder, "run"), table)


def read_run(folder: str | Path, fold: FoldNumber, whole: bool = False) -> Run:
    """How a finished job's fit of this fold ended, and what it chose; or the `whole` record."""
    table = read_table(fold.file(folder, "run"), None if whole else ["status", "reason", "chosen"])
    return Run(**fold._asdict() | table.to_pylist()[0])


def has_scores(folder: str | Path, fold: FoldNumber) -> bool:
    """Whether a job's fit of this fold got to its end. It is quicker to ask than to read the record."""
    return fold.file(folder, "scores").exists()


def all_settled(runs: pa.Table) -> bool:
    """Whether no fit in this table is to be tried again."""
    return SETTLED.issuperset(runs["status"].to_pylist())
