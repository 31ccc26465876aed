"""Everything that the report is built from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypedDict

import pyarrow as pa

from mlcbench.report.claims.file import Paper
from mlcbench.report.facts import DatasetFacts, MethodFacts, Provenance, StudyFacts
from mlcbench.report.tested import Tested

RunFigure: TypeAlias = Literal[
    "fit_seconds", "search_seconds", "predict_seconds", "peak_memory_mb",
    "train_rows", "test_rows", "rows_added", "rows_dropped", "hidden_share",
]  # fmt: skip


class Run(TypedDict):
    """What the report reads by name in a row of runs.parquet. `parameters` and `chosen` are JSON."""

    dataset: str
    variant: str
    method: str
    repeat: int
    fold: int
    status: str
    reason: str
    device: str | None
    parameters: str | None
    chosen: str | None
    train_rows: int
    test_rows: int


@dataclass(frozen=True, eq=False)
class Results:
    """One study's results. The whole data set is the variant "".

    datasets, methods: by name, in the study's order.
    metrics, runs, notes, labels: the result tables of those names, as docs/formats.md describes them.
    artefact: (name, dataset, variant, method) -> that artefact of every fold as one table, with
        `repeat` and `fold` columns added; None if the method wrote none.
    claims: the claims files that the study names.
    tested: (dataset, method) -> its output for the rows that it was tested on.
    optimistic: the table of the study's replays, if it has any. Only their own section may read it.
    """

    study: StudyFacts
    datasets: Mapping[str, DatasetFacts]
    methods: Mapping[str, MethodFacts]
    metrics: pa.Table
    runs: pa.Table
    notes: pa.Table
    labels: pa.Table
    artefact: Callable[[str, str, str, str], pa.Table | None]
    claims: Sequence[Paper]
    provenance: Provenance
    tested: Callable[[str, str], Tested] | None = None
    optimistic: pa.Table | None = None
