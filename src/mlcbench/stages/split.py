"""Preprocess, second step: the folds of one variant, and the only labels that training may see."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from mlcbench.data.dataset import UNKNOWN
from mlcbench.data.store import read_notes, read_table, write_rows, write_table
from mlcbench.errors import Declined, InputError, unknown_name
from mlcbench.preprocess.splits import make_folds
from mlcbench.preprocess.variants import apply_variant
from mlcbench.seeds import derive_seed
from mlcbench.stages.folds import FOLD_SCHEMA, column_of, fold_file, read_labels


def run(job: dict[str, Any], folder: Path) -> None:
    try:
        write_folds(job, folder)
    except InputError as error:
        raise InputError(f"data set {job['name']}: {error}") from None


def write_folds(job: dict[str, Any], folder: Path) -> None:
    data = Path(job["data"])
    Y, rows = read_labels(data / "labels.parquet"), read_table(data / "rows.parquet")
    variant = dict(job["variant"])
    if "classes" in variant:
        names = read_notes(data / "rows.parquet")["label_names"]
        for name in sorted(set(variant["classes"]) - set(names)):
            raise unknown_name("class", name, names)
        variant["classes"] = [names.index(name) for name in variant["classes"]]

    records = []
    for fold in make_folds(Y, job["split"], job["seed"], column_of(rows, "group"), column_of(rows, "part")):
        record: dict[str, Any] = {"repeat": fold.repeat, "fold": fold.fold}
        try:
            seed = derive_seed(job["seed"], "variant", fold.repeat, fold.fold)
            fold, columns, Y_train, Y_validation = apply_variant(variant, Y, fold, seed)
        except Declined as reason:
            records.append(record | {"declined": str(reason)})
            continue
        labels = [Y_train, Y_validation] if len(fold.validation) else [Y_train]
        write_rows(
            fold_file(folder, "labels", fold.repeat, fold.fold),
            [{"Y": sparse.csr_matrix(part)} for part in labels],
        )
        record |= {"train": fold.train, "validation": fold.validation, "test": fold.test, "columns": columns}
        records.append(record | {"hidden_share": float(np.mean(Y_train == UNKNOWN))})
    write_table(folder / "folds.parquet", pa.Table.from_pylist(records, FOLD_SCHEMA))
