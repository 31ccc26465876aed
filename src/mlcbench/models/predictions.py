"""A model's labels and scores for a new file, as CSV or Parquet."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from mlcbench.data.dataset import Dataset
from mlcbench.data.features import count_rows, take_rows
from mlcbench.data.loading import load_like
from mlcbench.data.store import BATCH_ROWS
from mlcbench.errors import InputError
from mlcbench.models.model import Model
from mlcbench.paths import atomic


def write_predictions(model: Model, data_file: Path, output: Path) -> int:
    """Write a row for each row of the file, and give their number."""
    suffix = output.suffix.lower()
    if suffix not in (".csv", ".parquet"):
        raise InputError(f"{output}: the output must end in .csv or .parquet")
    if output.resolve() == data_file.resolve():
        raise InputError(f"{output}: the output would overwrite the data file")
    if not model.layout:
        raise InputError(
            "this model does not record the columns of its data; save it as Model(..., layout=data.layout)"
        )
    data = load_like(data_file, model.layout)
    tables = map(_for_spreadsheets, _tables(model, data)) if suffix == ".csv" else _tables(model, data)
    first = next(tables)
    open_writer = pyarrow.csv.CSVWriter if suffix == ".csv" else pq.ParquetWriter
    with atomic(output) as scratch, open_writer(scratch, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
    return count_rows(data.X)


def _tables(model: Model, data: Dataset) -> Iterator[pa.Table]:
    names, total = pa.array(model.label_names), count_rows(data.X)
    if not total:
        raise InputError("the data file holds no rows")
    for start in range(0, total, BATCH_ROWS):
        rows = slice(start, start + BATCH_ROWS)
        scores, chosen = model.scores_and_decisions(take_rows(data.X, rows))
        columns: dict[str, Any] = {"id": data.ids[rows]} if data.ids else {"row": np.arange(total)[rows]}
        views = [f"{view}_" for view in scores] if isinstance(scores, dict) else [""]
        for prefix in views:
            values, picked = (part[prefix[:-1]] if prefix else part for part in (scores, chosen))
            if picked.shape[1] != len(names) or model.method.retrieval == "cosine":
                columns |= {f"{prefix}embedding_{index}": column for index, column in enumerate(values.T)}
                continue
            offsets = np.concatenate([[0], np.count_nonzero(picked, axis=1).cumsum()])
            columns[f"{prefix}labels"] = pa.ListArray.from_arrays(offsets, names.take(picked.nonzero()[1]))
            if values is not None:
                columns |= {f"{prefix}score_{name}": values[:, j] for j, name in enumerate(model.label_names)}
        yield pa.table(columns)


def _for_spreadsheets(table: pa.Table) -> pa.Table:
    """Join the lists of labels, and keep text that begins like a formula from being run as one."""
    for index, name in enumerate(table.column_names):
        column = table[name]
        if pa.types.is_list(column.type):
            column = pc.binary_join(column, "; ")
        if pa.types.is_string(column.type):
            table = table.set_column(
                index, name, pc.replace_substring_regex(column, r"^([-+=@\t\r])", r"'\1")
            )
    return table
