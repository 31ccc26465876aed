"""The options that mean the same for every format, applied to what a reader gave."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from mlcbench.data.dataset import TRAIN, VALIDATION, Dataset
from mlcbench.data.readers.options import Hierarchy, Options
from mlcbench.data.readers.parents import arranged
from mlcbench.errors import InputError


def with_shared_options(data: Dataset, options: Options, hierarchy_file: Path | None) -> Dataset:
    """The `data` under the `options` on hierarchies and validation rows, and in the `hierarchy_file`."""
    if hierarchy_file or options.hierarchy:
        encoding = getattr(options, "encoding", None)
        labels = arranged(data.labels, hierarchy_file, options.hierarchy or Hierarchy(), encoding)
        data = replace(data, labels=labels)
    if not options.follow_hierarchy:
        space = replace(data.labels.space, follow_hierarchy=False)
        data = replace(data, labels=replace(data.labels, space=space))
    if options.train_on_validation:
        if data.parts is None or VALIDATION not in data.parts:
            raise InputError("`train_on_validation` needs a `validation` part")
        data = replace(data, parts=np.where(data.parts == VALIDATION, TRAIN, data.parts))
    return data
