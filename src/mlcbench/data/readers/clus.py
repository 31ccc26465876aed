"""The `hierarchical` attribute of Clus's ARFF files, whose values are labels joined by @."""

from pathlib import Path

import numpy as np
from scipy import sparse

from mlcbench.data.hierarchy import parents_in_paths, with_hierarchy
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.data.readers.fields import shown
from mlcbench.errors import InputError

ROOT = "root"  # of a graph
NO_LABELS = "none"


def clus_labels(declared: list[str], values: list[str], path: Path) -> Labels:
    """The labels of rows with these `values`, of which an empty one is unknown.

    A tree is `declared` by paths such as a/b/c, which also name its labels; a graph by parent/child pairs.
    """
    rows = [value.split("@") if value not in ("", NO_LABELS, ROOT) else [] for value in values]
    pairs = [entry.split("/") for entry in declared]
    if pairs and all(len(pair) == 2 for pair in pairs) and not any("/" in value for value in values):
        parents: dict[str, list[str]] = {name: [] for pair in pairs for name in pair if name != ROOT}
        for parent, child in pairs:
            parents.setdefault(child, []).extend([parent] if parent != ROOT else [])
    else:
        parents = parents_in_paths(declared or [name for row in rows for name in row], "/")
    space = LabelSpace(sorted(parents))
    column = {name: place for place, name in enumerate(space.names)}
    columns = []
    for number, row in enumerate(rows, 1):
        if undeclared := [name for name in row if name not in column]:
            raise InputError(f"{path}: row {number:,} has {shown(undeclared[0])}, which the hierarchy lacks")
        columns += [column[name] for name in row]
    cells = np.repeat(np.arange(len(rows)), list(map(len, rows))), np.array(columns, np.int64)
    positives = Labels.from_cells(*cells, len(rows), space).positives
    unknown = sparse.csr_matrix([[not value] for value in values]) @ sparse.csr_matrix(
        np.ones((1, len(space)), np.int32)
    )
    return with_hierarchy(Labels(positives, unknown, space), parents, path)
