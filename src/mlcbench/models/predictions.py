"""A model's labels and scores for a new file, as CSV or Parquet."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from mlcbench.data.dataset import Dataset
from mlcbench.data.features import Features, count_rows, take_rows
from mlcbench.data.loading import for_every_row, load_like
from mlcbench.data.predictions import TopK
from mlcbench.data.spreadsheets import as_text, column_as_text
from mlcbench.errors import InputError
from mlcbench.methods.base import Scores
from mlcbench.methods.output import lists_best
from mlcbench.models.model import Model
from mlcbench.numerics.blocks import columns_of, row_blocks
from mlcbench.paths import atomic

Columns: TypeAlias = dict[str, pa.Array | np.ndarray]
# Scores in one batch: 128 MB. Parquet keeps notes on each column of each batch, so smaller ones save nothing.
BATCH_CELLS = 2**24
CELLS_PER_ROW = 1024  # at least, since a method's own work on a row takes room too


def write_predictions(
    model: Model,
    data_file: Path,
    output: Path,
    *,
    top_k: int | None = None,
    view: str | None = None,
    **options: object,
) -> int:
    """Write a row for each row of a data file, in order, and give their number.

    Args:
        model: A model that records the columns of its data.
        data_file: The new rows.
        output: A .csv or .parquet file.
        top_k: Write only each row's best labels and their scores, whatever the decision rule.
        view: The one view that the file holds, where its columns do not show that.
        options: How the file is written, where it differs from the training data, such as `encoding`.
    """
    suffix = output.suffix.lower()
    if suffix not in (".csv", ".parquet"):
        raise InputError(f"{output}: the output must end in .csv or .parquet")
    if output.resolve() == data_file.resolve():
        raise InputError(f"{output}: the output would overwrite the data file")
    if not model.layout:
        raise InputError(
            "this model does not record the columns of its data; save it as Model(..., layout=data.layout)"
        )
    if view and "views" not in model.layout:
        raise InputError(f"this model has no views, so none named {view!r}")
    data = load_like({view: data_file} if view else data_file, for_every_row(model.layout), **options)
    if not count_rows(data.X):
        raise InputError(f"{data_file}: it holds no rows")
    tables = _tables(model, data, top_k)
    tables = map(_for_spreadsheets, tables) if suffix == ".csv" else tables
    table = next(tables)
    with atomic(output) as scratch, _writer(scratch, table.schema) as writer:
        writer.write_table(table)
        for table in tables:
            writer.write_table(table)
    return count_rows(data.X)


def _writer(path: Path, schema: pa.Schema) -> pyarrow.csv.CSVWriter | pq.ParquetWriter:
    if path.suffix.lower() == ".csv":
        return pyarrow.csv.CSVWriter(path, schema)
    return pq.ParquetWriter(path, schema, use_dictionary=False, write_statistics=False)


def _tables(model: Model, data: Dataset, top_k: int | None) -> Iterator[pa.Table]:
    labels = len(model.label_names)
    columns: Callable[[Model, Features], Columns]
    if top_k is not None:
        columns, width = partial(_best_labels, k=top_k), top_k
    else:
        columns, width = (_shortlists, 0) if lists_best(data.X, labels) else (_all_labels, labels)
    for rows in row_blocks(count_rows(data.X), max(width, CELLS_PER_ROW), cells=BATCH_CELLS):
        X = take_rows(data.X, rows)
        keys = {"id": data.ids[rows]} if data.ids else {"row": np.arange(rows.start, rows.stop)}
        yield pa.table(keys | columns(model, X))


def _all_labels(model: Model, X: Features) -> Columns:
    names, columns = pa.array(model.label_names), Columns()
    for prefix, scores, chosen in _by_view(*model.scores_and_decisions(X)):
        # The class says whether it embeds; the parameter may ask for the cosines of label scores.
        if chosen.shape[1] != len(names) or type(model.method).retrieval == "cosine":
            columns |= {f"{prefix}embedding_{index}": column for index, column in enumerate(scores.T)}
            continue
        offsets = np.concatenate([[0], np.count_nonzero(chosen, axis=1).cumsum()])
        columns[f"{prefix}labels"] = pa.ListArray.from_arrays(offsets, names.take(chosen.nonzero()[1]))
        if scores is not None:
            titles = (f"{prefix}score_{name}" for name in model.label_names)
            columns |= dict(zip(titles, columns_of(scores), strict=True))
    return columns


def _best_labels(model: Model, X: Features, k: int) -> Columns:
    names, columns = pa.array(model.label_names), Columns()
    for prefix, labels, scores in _by_view(*model.top_k(X, k)):
        columns |= _lists(prefix, names, labels, scores)
    return columns


def _shortlists(model: Model, X: Features) -> Columns:
    names, predictions = pa.array(model.label_names), model.shortlists(X)
    chosen, best = predictions.chosen, predictions.scores
    assert chosen is not None
    columns = {"labels": pa.ListArray.from_arrays(chosen.indptr, names.take(chosen.indices))}
    return columns | _lists("best_", names, best.labels, best.scores) if isinstance(best, TopK) else columns


def _lists(prefix: str, names: pa.Array, labels: np.ndarray, scores: np.ndarray) -> Columns:
    offsets = np.arange(len(labels) + 1) * labels.shape[1]
    return {
        f"{prefix}labels": pa.ListArray.from_arrays(offsets, names.take(labels.ravel())),
        f"{prefix}scores": pa.ListArray.from_arrays(offsets, scores.ravel()),
    }


def _by_view(first: Scores, second: Scores) -> list[tuple[str, np.ndarray, np.ndarray]]:
    """Two outputs of a method, with the prefix of their columns: each view's name, or nothing."""
    if isinstance(first, dict):
        return [(f"{view}_", first[view], second[view]) for view in first]
    return [("", first, second)]


def _for_spreadsheets(table: pa.Table) -> pa.Table:
    """Join each row's lists, and keep text that begins like a formula from being run as one."""
    columns = []
    for column in table.columns:
        if pa.types.is_list(column.type):
            column = pc.binary_join(column.cast(pa.list_(pa.string())), "; ")
        columns.append(column_as_text(column) if pa.types.is_string(column.type) else column)
    return pa.table(columns, names=list(map(as_text, table.column_names)))
