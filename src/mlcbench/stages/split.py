"""Preprocess, second step: the folds of one variant, and the only labels that training may see."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

import pyarrow as pa

from mlcbench.data.store import write_rows, write_table
from mlcbench.errors import Declined, at, unknown_name
from mlcbench.preprocess.splits import Fold, count_leaked, make_folds
from mlcbench.preprocess.variants import Variant, varied
from mlcbench.seeds import derive_seed
from mlcbench.stages.stored import FOLD_SCHEMA, StoredData
from mlcbench.study.tasks import FoldNumber, Split


def run(task: Split, folder: Path) -> None:
    """Write the folds and each one's training labels into `folder`."""
    with at(f"data set {task.name}"):
        data = StoredData(task.data)
        groups, parts, copies, times = map(data.column, ("group", "part", "copy", "time"))
        folds = make_folds(data.labels, task.split, task.seed, groups, parts, copies, times)
        records = [*_write_labels(task, data, folds, folder)]
    keeps_its_folds = task.split.get("kind") == "given" or not task.split.get("group_copies")
    leaked = count_leaked(folds, data.column("equal")) if keeps_its_folds and copies is not None else 0
    write_table(folder / "folds.parquet", pa.Table.from_pylist(records, FOLD_SCHEMA), leaked_rows=leaked)


def _write_labels(
    task: Split, data: StoredData, folds: list[Fold], folder: Path
) -> Iterator[dict[str, object]]:
    """Gives each fold's row of folds.parquet."""
    variant = cast(Variant, dict(task.variant))
    if isinstance(classes := task.variant.get("classes"), list):
        for name in sorted(set(classes) - set(data.labels.space.names)):
            raise unknown_name("class", name, data.labels.space.names)
        variant["classes"] = [data.labels.space.names.index(name) for name in classes]
    for fold in folds:
        number = FoldNumber(fold.repeat, fold.fold)
        try:
            seed = derive_seed(task.seed, "variant", *number)
            fold, columns, train, validation = varied(variant, data.labels, fold, seed)
        except Declined as reason:
            yield number._asdict() | {"declined": str(reason)}
            continue
        write_rows(number.file(folder, "labels"), [{"Y": part} for part in (train, validation) if len(part)])
        yield vars(fold) | {"columns": columns, "hidden_share": train.unknown_share}
