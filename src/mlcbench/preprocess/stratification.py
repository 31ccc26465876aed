"""Iterative stratification: parts of equal size in which every label is about equally frequent.

As in Sechidis, Tsoumakas and Vlahavas (2011), rows are placed one by one, those with rare labels
first. Here a row goes where it adds least to Σ_label Σ_part count² / total, so that all of its labels have
a say, not only the rarest. Costs are integers, so a seed gives the same parts on every machine.
"""

import numpy as np

from mlcbench.data.labels import Labels

WEIGHT_SCALE = 1 << 30
# Rows of one label set, for each part, that are placed one by one. Any more are simply dealt out.
PLACED_SINGLY = 20
# A label with fewer rows than this for each part could miss a part altogether, so it weighs more.
FEW_A_PART = 4


def stratify(Y: Labels | np.ndarray, groups: np.ndarray, parts: int, rng: np.random.Generator) -> np.ndarray:
    """The part of each row. Groups stay whole; if each is one row, sizes differ by one at most.

    There must be at least as many groups as parts. No part is then empty.
    """
    true = Labels.from_matrix(Y)
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < len(groups):
        part = _place(true, groups, sizes, true.support, parts, rng)[groups]
    else:
        part = _deal_surplus(true, parts, rng)
        rest = np.flatnonzero(part < 0)
        ones = np.ones(len(rest), np.int64)
        part[rest] = _place(true[rest], np.arange(len(rest)), ones, true.support, parts, rng)
    return rng.permutation(parts)[part]  # so that every row is equally likely to be in every part


def _deal_surplus(true: Labels, parts: int, rng: np.random.Generator) -> np.ndarray:
    """Give each part equally many rows of each frequent label set. Other rows get -1."""
    shuffled = rng.permutation(len(true))
    _, kind, counts = np.unique(true.set_numbers()[shuffled], return_inverse=True, return_counts=True)
    turn = np.arange(len(true)) - np.repeat(np.cumsum(counts) - counts, counts)
    dealt = turn < np.repeat((counts // parts - PLACED_SINGLY) * parts, counts)
    part = np.empty(len(true), np.int64)
    part[shuffled[np.argsort(kind, kind="stable")]] = np.where(dealt, turn % parts, -1)
    return part


def _place(
    true: Labels,
    groups: np.ndarray,
    sizes: np.ndarray,
    totals: np.ndarray,
    parts: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """The part of each group."""
    rows, labels = true.shape
    # One more label, which every row has, keeps the sizes level.
    row, label = true.positives.nonzero()
    cells = np.concatenate([groups[row] * (labels + 1) + label, groups * (labels + 1) + labels])
    cells, amounts = np.unique(cells, return_counts=True)
    group, label = np.divmod(cells, labels + 1)
    bounds = np.searchsorted(group, np.arange(len(sizes) + 1))
    weights = WEIGHT_SCALE // np.append(np.maximum(totals, 1), rows)
    weights[:-1] *= np.maximum(1, FEW_A_PART * parts // np.maximum(totals, parts))
    weights[-1] *= 1 + len(row) // rows
    costs = amounts * weights[label]

    # Chance in the order makes repeats differ.
    heaviest_first = -np.add.reduceat(amounts * costs, bounds[:-1]) * rng.uniform(1, 2, len(sizes))
    order = np.argsort(heaviest_first, kind="stable")

    # An even share is the most that a part may hold; a few take one more row. Whole groups may overshoot.
    share, larger = divmod(rows, parts)
    held, open_parts = [0] * parts, np.arange(parts)
    counts = np.zeros((labels + 1, parts), np.int64)
    placed = np.empty(len(sizes), np.int64)
    for step, (unit, start, stop) in enumerate(
        np.stack([order, bounds[order], bounds[order + 1]], 1).tolist()
    ):
        own = label[start:stop]
        if step < parts:  # opening with one group for each part leaves none empty
            column = open_parts.searchsorted(step)
        else:
            column = costs[start:stop].dot(counts.take(own, axis=0)).argmin()
        counts[:, column][own] += amounts[start:stop]
        placed[unit] = part = open_parts[column]
        held[part] += sizes[unit]
        if held[part] >= share + (larger > 0):
            larger -= 1
            still_open = np.array(held)[open_parts] < share + (larger > 0)
            if still_open.any():
                open_parts, counts = open_parts[still_open], counts[:, still_open].copy()
    return placed
