"""Preprocess, second step: the folds of one variant, and the only labels that training may see."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

import pyarrow as pa

from mlcbench.data.store import write_rows, write_table
from mlcbench.errors import Declined, at, unknown_name
from mlcbench.preprocess.splits import make_folds
from mlcbench.preprocess.variants import Variant, varied
from mlcbench.seeds import derive_seed
from mlcbench.stages.stored import FOLD_SCHEMA, StoredData
from mlcbench.study.tasks import FoldNumber, Split


def run(task: Split, folder: Path) -> None:
    with at(f"data set {task.name}"):
        records = [*_write_labels(task, StoredData(task.data), folder)]
    write_table(folder / "folds.parquet", pa.Table.from_pylist(records, FOLD_SCHEMA))


def _write_labels(task: Split, data: StoredData, folder: Path) -> Iterator[dict[str, object]]:
    """Gives each fold's row of folds.parquet."""
    variant = cast(Variant, dict(task.variant))
    if isinstance(classes := task.variant.get("classes"), list):
        for name in sorted(set(classes) - set(data.labels.space.names)):
            raise unknown_name("class", name, data.labels.space.names)
        variant["classes"] = [data.labels.space.names.index(name) for name in classes]
    for fold in make_folds(data.labels, task.split, task.seed, data.column("group"), data.column("part")):
        number = FoldNumber(fold.repeat, fold.fold)
        try:
            seed = derive_seed(task.seed, "variant", *number)
            fold, columns, train, validation = varied(variant, data.labels, fold, seed)
        except Declined as reason:
            yield number._asdict() | {"declined": str(reason)}
            continue
        write_rows(number.file(folder, "labels"), [{"Y": part} for part in (train, validation) if len(part)])
        yield vars(fold) | {"columns": columns, "hidden_share": train.unknown_share}
