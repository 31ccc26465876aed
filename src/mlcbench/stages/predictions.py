"""Figures, continued: the methods' output for the rows that they were tested on."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from scipy import sparse

from mlcbench.data.lineage import Lineage
from mlcbench.data.predictions import LISTED_LABELS, Predictions, TopK
from mlcbench.data.store import RowFile, write_tables
from mlcbench.evaluate.decisions import decide
from mlcbench.evaluate.diagnosis import Diagnosis
from mlcbench.evaluate.rules import Decision
from mlcbench.numerics.blocks import CACHE_CELLS
from mlcbench.report.sections.errors import explained
from mlcbench.report.summary import Summary
from mlcbench.report.tested import Tested
from mlcbench.stages.evaluate import FOLD, folder_with, read_decisions
from mlcbench.stages.stored import StoredData
from mlcbench.study.tasks import Cell, Figures, FoldNumber

Batch: TypeAlias = tuple[FoldNumber, Predictions]

NAMES = pa.list_(pa.string())
SCHEMA = pa.schema(
    [("dataset", pa.string()), ("method", pa.string()), *FOLD, ("row", pa.int64()), ("id", pa.string())]
    + [(name, NAMES) for name in ("labels", "predicted", "ranked")]
    + [("scores", pa.list_(pa.float32()))]
)
MOST_SCORES = 20_000_000  # with more, the file holds one method for each data set
# The report explains errors from a sample of at most so many labels, rows x labels and rows x features.
SAMPLED_LABELS, SAMPLED_CELLS, SAMPLED_VALUES = 200, 2_000_000, 5_000_000


class Outputs:
    """What the study's methods gave on each whole data set that has labels to predict."""

    def __init__(self, task: Figures) -> None:
        self.data = {name: StoredData(folder) for name, folder in task.data.items()}
        self.cells = {
            (cell.dataset, cell.method): cell
            for cell in task.cells
            if not (cell.variant or task.methods[cell.method].floor or task.methods[cell.method].swept)
        }

    def write(self, path: Path, summary: Summary) -> None:
        """Write predictions.parquet, a batch at a time."""
        scores = sum(
            run["test_rows"] * min(self.data[dataset].labels.shape[1], LISTED_LABELS)
            for dataset, method in self.cells
            for run in summary.finished_runs(dataset, method, "")
        )
        cells = [
            cell
            for cell in self.cells.values()
            if scores <= MOST_SCORES or cell.method == explained(summary, cell.dataset)
        ]
        write_tables(path, SCHEMA, (table for cell in cells for table in self._tables(cell)))

    def tested(self, dataset: str, method: str) -> Tested:
        """The rows of the first repeat, or a sample of them and the commonest labels."""
        data, cell = self.data[dataset], self.cells[dataset, method]
        columns = np.sort(np.argsort(-data.labels.support, kind="stable")[:SAMPLED_LABELS])
        width = (
            max(data.features.file.metadata.row_group(0).total_byte_size // 8, 1) / data.features.starts[1]
        )
        most = int(min(SAMPLED_CELLS / len(columns), SAMPLED_VALUES / width))
        folds = {fold: rule for fold, rule in read_decisions(cell.evaluated).items() if not fold.repeat}
        count = sum(len(RowFile(_scores_file(cell, fold))) for fold in folds)
        is_kept = np.random.default_rng(0).random(len(data.labels)) < most / count
        parts = [_of_labels(batch[is_kept[batch.ids]], columns) for _, batch in self._batches(cell, folds)]
        sample = Predictions.stack(parts)
        sample = sample[np.argsort(sample.ids)]
        scores = sample.scores if isinstance(sample.scores, np.ndarray) else None
        if scores is not None and (unlisted := np.isnan(scores)).any():
            scores = np.where(unlisted, scores[~unlisted].min(initial=0), scores)
        diagnosis = Diagnosis(data.labels[sample.ids, columns], scores, sample.chosen)
        X, whole = data.features.read(sample.ids)["X"], (count, data.labels.shape[1])
        return Tested(diagnosis, data.ids(sample.ids), X, data.feature_names, whole)

    def _batches(self, cell: Cell, folds: dict[FoldNumber, Decision]) -> Iterator[Batch]:
        lineage = Lineage.of(self.data[cell.dataset].labels.space)
        for fold, decision in folds.items():
            for blocks in RowFile(_scores_file(cell, fold)).batches():
                yield fold, decide(decision, Predictions.from_blocks(blocks), lineage)

    def _tables(self, cell: Cell) -> Iterator[pa.Table]:
        labels = self.data[cell.dataset].labels
        names = pa.array(labels.space.names, pa.string())
        ids = pa.array(self.data[cell.dataset].ids(np.arange(len(labels))), pa.string())

        def named(cells: sparse.csr_matrix) -> pa.Array:
            return pa.ListArray.from_arrays(cells.indptr, names.take(cells.indices))

        for parts in _gathered(self._batches(cell, read_decisions(cell.evaluated))):
            batch = Predictions.stack([part for _, part in parts])
            folds = np.repeat([fold for fold, _ in parts], [len(part) for _, part in parts], axis=0)
            ranked, scores = pa.nulls(len(batch)), pa.nulls(len(batch))
            if isinstance(batch.scores, np.ndarray | TopK):
                best = TopK.of(batch.scores, LISTED_LABELS)
                listed = best.matrix(best.scores.astype(np.float32))
                ranked, scores = named(listed), pa.ListArray.from_arrays(listed.indptr, listed.data)
            keys = [pa.repeat(value, len(batch)) for value in (cell.dataset, cell.method)]
            given, chosen = named(labels.positives[batch.ids]), named(batch.chosen)
            columns = [*keys, *folds.T, batch.ids, ids.take(batch.ids), given, chosen, ranked, scores]
            yield pa.table(columns, SCHEMA.names).cast(SCHEMA)


def _gathered(batches: Iterable[Batch]) -> Iterator[list[Batch]]:
    """Small batches together, as a table of a few rows takes as long to write as one of thousands."""
    parts, cells = list[Batch](), 0
    for fold, batch in batches:
        assert batch.chosen is not None
        cells += (own := len(batch) * batch.chosen.shape[1])
        if parts and (cells > CACHE_CELLS or type(batch.scores) is not type(parts[0][1].scores)):
            yield parts
            parts, cells = [], own
        parts.append((fold, batch))
    yield from filter(None, [parts])


def _scores_file(cell: Cell, fold: FoldNumber) -> Path:
    return fold.file(folder_with(fold, cell.trained), "scores")


def _of_labels(batch: Predictions, columns: np.ndarray) -> Predictions:
    """With dense scores for these labels alone. One that top-k scores do not list gets NaN."""
    assert batch.chosen is not None and not isinstance(batch.scores, dict)
    scores = batch.scores
    if isinstance(scores, TopK):
        is_listed = scores.matrix(np.ones_like(scores.labels, bool))[:, columns].toarray()
        scores = np.where(is_listed, scores.matrix(scores.scores)[:, columns].toarray(), np.nan)
    elif scores is not None:
        scores = scores[:, columns]
    return replace(batch, scores=scores, chosen=batch.chosen[:, columns])
