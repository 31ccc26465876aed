"""Labels in a tree or a graph: a row that has a label has all of that label's ancestors too."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import chain

import numpy as np
from scipy import sparse

from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.errors import InputError

Parents = Mapping[str, Sequence[str]]  # by name; a top label has none


def with_hierarchy(labels: Labels, parents: Parents, where: object) -> Labels:
    """The `labels` with these `parents`, and with every ancestor implied. `where` names the source in errors.

    Ancestors that are no labels yet become further columns, except a root above all labels: it tells nothing.
    Such a column is unknown where no descendant is positive and one is unknown.
    """
    space = labels.space
    order = _ancestry(space.names, parents, where)
    known = set(space.names)
    tops = [name for name in order if not parents.get(name)]
    roots = set(tops) - known if len(tops) == 1 else set()
    added = sorted(set(order) - known - roots)
    names = [*space.names, *added]
    position = {name: place for place, name in enumerate(names)}
    above = [
        sorted({position[parent] for parent in parents.get(name, ()) if parent not in roots})
        for name in names
    ]

    positives, unknown = with_ancestors(labels.positives, above), None
    if labels.unknown is not None:
        inherited = with_ancestors(labels.unknown, above)[:, len(space) :]
        unknown = sparse.hstack([labels.unknown, inherited], format="csr")
        unknown = (unknown > positives).astype(np.int32).sorted_indices()
    return Labels(positives, unknown, LabelSpace(names, space.texts and [*space.texts, *added], above))


def parents_in_paths(names: Sequence[str], separator: str) -> dict[str, list[str]]:
    """The parents that `names` such as a/b/c spell out, with this `separator` between their levels."""
    parents: dict[str, list[str]] = {}
    for name in names:
        while name and name not in parents:
            parent = name.rpartition(separator)[0].strip()
            parents[name], name = [parent] if parent else [], parent
    return parents


def _ancestry(names: list[str], parents: Parents, where: object) -> list[str]:
    """The labels and all their ancestors. What the hierarchy holds besides is of no concern."""
    graph, pending = dict[str, Sequence[str]](), list(names)
    while pending:
        if (name := pending.pop()) not in graph:
            graph[name] = parents.get(name, ())
            pending += graph[name]
    try:
        return list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = " > ".join(map(repr, error.args[1]))
        raise InputError(
            f"{where}: the hierarchy has a cycle, so a label is its own ancestor: {cycle}"
        ) from None


def with_ancestors(cells: sparse.csr_matrix, parents: list[list[int]]) -> sparse.csr_matrix:
    """The marked `cells` of rows x labels, with their ancestors by the positions in `parents`."""
    offsets, shape = np.cumsum([0, *map(len, parents)]), (cells.shape[0], len(parents))
    edges = np.ones(offsets[-1], bool), np.fromiter(chain.from_iterable(parents), np.int64), offsets
    to_parents = sparse.csr_matrix(edges, (len(parents), len(parents)))
    marked = new = sparse.csr_matrix((cells.data.astype(bool), cells.indices, cells.indptr), shape)
    while new.nnz:
        new = (new @ to_parents) > marked
        marked = marked + new
    return marked.astype(np.int32).sorted_indices()
