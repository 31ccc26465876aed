"""A data set that was in memory, as the one file through which `mlcbench.run` hands it to a study."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from mlcbench.data.checks import as_features
from mlcbench.data.dataset import Dataset
from mlcbench.data.features import count_rows
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.data.readers.options import MemoryOptions
from mlcbench.data.store import Blocks, RowFile, write_rows
from mlcbench.errors import InputError


def write_memory(path: Path, data: Dataset) -> None:
    """Equal data sets give equal bytes."""
    blocks = {"X": as_features(data.X), "Y": data.labels.signed()}
    for name in "ids", "groups":
        if (texts := getattr(data, name)) is not None:
            blocks[name] = [*map(str, texts)]
    for name in "parts", "times":
        if (numbers := getattr(data, name)) is not None:
            blocks[name] = np.asarray(numbers)[:, None]
    for name, block in blocks.items():
        if count_rows(block) != len(data.labels):
            raise InputError(
                f"it has {len(data.labels):,} rows of labels, but {count_rows(block):,} in {name}"
            )
    write_rows(
        path, [blocks], space=vars(data.labels.space), feature_names=data.feature_names, layout=data.layout
    )


def read_memory(files: Mapping[str, Path], options: MemoryOptions) -> Dataset:
    """The data set that `write_memory` was given."""
    file = RowFile(files["path"])
    blocks, notes = file.read(), file.notes
    if options.time and ("times" not in blocks or notes["layout"].get("time") not in (None, options.time)):
        raise InputError(f"a split in time needs the data set to be loaded with time={options.time!r}")
    X, labels = blocks.pop("X"), Labels.from_matrix(blocks.pop("Y"), LabelSpace(**notes["space"]))
    rows: Blocks = {name: block if isinstance(block, list) else block[:, 0] for name, block in blocks.items()}
    return Dataset(X, labels, feature_names=notes["feature_names"], layout=notes["layout"], **rows)
