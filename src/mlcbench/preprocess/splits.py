"""Dividing rows into training, validation and test rows. No kind of split lets a group cross."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from mlcbench.data.copies import joined
from mlcbench.data.dataset import TEST, TRAIN, VALIDATION
from mlcbench.data.labels import Labels
from mlcbench.errors import InputError, unknown_name
from mlcbench.preprocess.stratification import stratify
from mlcbench.seeds import derive_seed

DEFAULT_FOLDS = 5
DEFAULT_LATEST = 0.2  # the share of rows that a split in time tests on
UNUSED = -1
# A stratified hold-out is built from equal parts. What is less than one part in so many is drawn at random.
MAX_PARTS = 50


class Split(TypedDict, total=False):
    """How to divide the rows. docs/splits.md says which keys each kind takes."""

    kind: str  # one of KINDS; by default `stratified`
    repeats: int
    folds: int
    test_share: float | None  # one hold-out of this share, in place of folds
    train_rows: int | None  # `given`: how many rows of the training part to keep
    train: int  # `per_class`: training rows of each class
    test: int  # `per_class`: test rows of each class
    column: str  # `time`: the column from which the data set's times were read
    group_copies: bool  # whether copies of a row stay together; by default they do


@dataclass(frozen=True, eq=False)
class Fold:
    """Sorted row numbers. Validation rows are those that the data set or the split sets aside, if any."""

    repeat: int
    fold: int
    train: np.ndarray
    test: np.ndarray
    validation: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))


@dataclass(frozen=True, eq=False)
class _Rows:
    labels: Labels
    groups: np.ndarray  # numbered from 0 in order of first appearance
    parts: np.ndarray | None
    times: np.ndarray | None
    has_copies: bool  # among the groups
    rng: np.random.Generator


def make_folds(
    Y: Labels | ArrayLike,
    split: Split,
    seed: int,
    groups: ArrayLike | None = None,
    parts: np.ndarray | None = None,
    copies: np.ndarray | None = None,
    times: ArrayLike | None = None,
) -> list[Fold]:
    """Every fold of every repeat. Adding repeats leaves the earlier ones as they were.

    Args:
        Y: Labels, or a rows x labels matrix.
        split: The kind of split and its keys, such as `{"kind": "stratified", "folds": 5}`.
        seed: Fixes every random choice.
        groups: A value for each row. Rows with the same value stay on one side.
        parts: TRAIN, VALIDATION or TEST for each row, for the kind `given`.
        copies: A data set's `copies`. They stay on one side too, except in a `given` split.
        times: A number or date for each row, for the kind `time`.
    """
    labels = Labels.from_matrix(Y)
    kind = split.get("kind", "stratified")
    if kind not in KINDS:
        raise unknown_name("kind of split", kind, KINDS)
    for name, values in (("groups", groups), ("parts", parts), ("copies", copies), ("times", times)):
        if values is not None and np.shape(values) != (len(labels),):
            raise InputError(f"{name} needs one value for each of the {len(labels):,} rows")
    copies = copies if kind != "given" and split.get("group_copies", True) else None
    times = None if times is None else np.asarray(times)
    numbered = np.arange(len(labels))
    if (groups := joined(groups, copies)) is not None:
        _, first, index = np.unique(groups, return_index=True, return_inverse=True)
        numbered = np.argsort(np.argsort(first))[index]
    folds = []
    for repeat in range(split.get("repeats", 1)):
        rng = np.random.default_rng(derive_seed(seed, "split", repeat))
        rows = _Rows(labels, numbered, parts, times, copies is not None, rng)
        for fold, roles in enumerate(KINDS[kind](rows, split)):
            folds.append(Fold(repeat, fold, *(np.flatnonzero(roles == r) for r in (TRAIN, TEST, VALIDATION))))
    return folds


def count_leaked(folds: list[Fold], copies: np.ndarray | None) -> int:
    """How many rows are tested in some fold whose training or validation rows hold a copy of them."""
    if copies is None:
        return 0
    leaked = np.zeros(len(copies), bool)
    for fold in folds:
        leaked[fold.test] |= np.isin(copies[fold.test], copies[np.append(fold.train, fold.validation)])
    return int(leaked.sum())


def _stratified(rows: _Rows, split: Split) -> Iterator[np.ndarray]:
    if (share := split.get("test_share")) is not None:
        return _tested(_stratified_sample(rows, _test_size(rows, share)))
    return _each_tested(stratify(rows.labels, rows.groups, _fold_count(rows, split), rows.rng))


def _random(rows: _Rows, split: Split) -> Iterator[np.ndarray]:
    if (share := split.get("test_share")) is not None:
        return _tested(_random_sample(rows.groups, _test_size(rows, share), rows.rng))
    return _each_tested(rows.rng.permutation(rows.groups.max() + 1)[rows.groups] % _fold_count(rows, split))


def _interleaved(rows: _Rows, split: Split) -> Iterator[np.ndarray]:
    """Row (or group) i is in fold i mod folds. A hold-out takes evenly spaced ones, from the first."""
    if (share := split.get("test_share")) is not None:
        count = rows.groups.max() + 1
        tested = np.clip(round(_test_size(rows, share) * count / len(rows.labels)), 1, count - 1)
        return _tested(np.isin(rows.groups, np.arange(tested) * count // tested))
    return _each_tested(rows.groups % _fold_count(rows, split))


def _given(rows: _Rows, split: Split) -> Iterator[np.ndarray]:
    if rows.parts is None or not ((rows.parts == TEST).any() and (rows.parts == TRAIN).any()):
        raise InputError("the split `given` needs a data set with a training and a test part")
    roles = rows.parts.copy()
    first_row = np.unique(rows.groups, return_index=True)[1][rows.groups]
    if len(crossing := np.flatnonzero(roles != roles[first_row])):
        raise InputError(
            f"rows {first_row[crossing[0]] + 1} and {crossing[0] + 1} are of one group but lie in different "
            "parts of the given split; choose another kind of split, or leave out `group`"
        )
    if (wanted := split.get("train_rows")) is not None:
        train = np.flatnonzero(roles == TRAIN)
        if not 1 <= wanted <= len(train):
            raise InputError(f"train_rows is {wanted:,}, but the training part has {len(train):,} rows")
        roles[train[~_random_sample(rows.groups[train], wanted, rows.rng)]] = VALIDATION
    yield roles


def _per_class(rows: _Rows, split: Split) -> Iterator[np.ndarray]:
    """Draw `train` and `test` rows of each class, among rows that have that label alone."""
    train, test = split.get("train", 0), split.get("test", 0)
    if train < 1 or test < 1:
        raise InputError("the split `per_class` needs `train` and `test`, the rows to draw of each class")
    positives = rows.labels.positives
    sole_label = np.where(positives.getnnz(axis=1) == 1, positives @ np.arange(positives.shape[1]), -1)
    sides = np.ones((2, len(rows.labels)), bool)
    if rows.groups.max() + 1 < len(rows.labels):
        sides[1] = _stratified_sample(rows, _test_size(rows, test / (train + test)))
        sides[0] = ~sides[1]
    roles = np.full(len(rows.labels), UNUSED)
    for label in range(positives.shape[1]):
        members = sole_label == label
        for role, wanted, side in ((TRAIN, train, sides[0]), (TEST, test, sides[1])):
            pool = np.flatnonzero(members & side & (roles == UNUSED))
            if len(pool) < wanted:
                raise InputError(
                    f"class {label + 1} has {members.sum():,} rows with that label alone: too few to draw "
                    f"{train:,} training and {test:,} test rows"
                    + ("" if side.all() else " from separate groups")
                )
            roles[rows.rng.choice(pool, wanted, replace=False)] = role
    yield roles


def _time(rows: _Rows, split: Split) -> Iterator[np.ndarray]:
    """Test on the latest rows, or on each of `folds` later spans, and train on all rows before them.

    Rows of one time stay together. A test row is left out if its group is already among the training rows.
    """
    if rows.times is None or (rows.times != rows.times).any():
        raise InputError("the split `time` needs a time for each row; name their column in `column`")
    _, moments, sizes = np.unique(rows.times, return_inverse=True, return_counts=True)
    count, share = len(moments), split.get("test_share")
    if share is None and "folds" in split:
        spans = _fold_count(rows, split) + 1
        wanted = [count * span / spans for span in range(1, spans)]
    else:
        wanted = [count - _test_size(rows, DEFAULT_LATEST if share is None else share)]
    if len(sizes) <= len(wanted):
        raise InputError(
            f"this split needs {len(wanted) + 1} different times, and the rows have {len(sizes)}"
        )
    before, starts = np.cumsum(sizes), [0]
    for later, target in zip(range(len(wanted), 0, -1), wanted, strict=True):
        nearest = np.abs(before - target).argmin() + 1
        starts.append(int(np.clip(nearest, starts[-1] + 1, len(sizes) - later)))
    for start, stop in pairwise([*starts[1:], len(sizes)]):
        train = moments < start
        test = ~train & (moments < stop) & ~np.isin(rows.groups, rows.groups[train])
        if not test.any():
            raise InputError(
                "every later row is a copy of an earlier one or in its group, so none is left to test on; "
                "leave out `group`, or set group_copies: false"
            )
        yield np.select([train, test], [TRAIN, TEST], UNUSED)


KINDS: dict[str, Callable[[_Rows, Split], Iterator[np.ndarray]]] = {
    "stratified": _stratified,
    "random": _random,
    "interleaved": _interleaved,
    "given": _given,
    "per_class": _per_class,
    "time": _time,
}


def _tested(test: np.ndarray) -> Iterator[np.ndarray]:
    yield np.where(test, TEST, TRAIN)


def _each_tested(part: np.ndarray) -> Iterator[np.ndarray]:
    for fold in range(part.max() + 1):
        yield from _tested(part == fold)


def _fold_count(rows: _Rows, split: Split) -> int:
    folds = split.get("folds", DEFAULT_FOLDS)
    if folds < 2:
        raise InputError(f"a split needs at least 2 folds, not {folds}; use test_share for one hold-out")
    _need_units(rows, folds, f"{folds} folds need")
    return folds


def _test_size(rows: _Rows, share: float) -> int:
    if not 0 < share < 1:
        raise InputError(f"test_share must lie between 0 and 1, not {share}")
    _need_units(rows, 2, "a hold-out needs")
    return min(max(round(share * len(rows.labels)), 1), len(rows.labels) - 1)


def _need_units(rows: _Rows, least: int, subject: str) -> None:
    if (count := rows.groups.max(initial=-1) + 1) < least:
        units = "rows" if count == len(rows.labels) else "groups"
        hint = "; copies of a row count as a group unless group_copies is false" if rows.has_copies else ""
        raise InputError(f"{subject} at least {least} {units}, and the data set has {count}{hint}")


def _random_sample(
    groups: np.ndarray, wanted: int, rng: np.random.Generator, at_least: int = 1
) -> np.ndarray:
    """Whole groups, as near `wanted` rows as a random order allows. Unless all are wanted, one is left."""
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = rng.permutation(len(sizes))
    taken = np.abs(np.append(0, np.cumsum(sizes[order])) - wanted).argmin()
    taken = max(min(taken, len(sizes) - (wanted < len(groups))), at_least)
    return np.isin(groups, order[:taken])


def _stratified_sample(rows: _Rows, wanted: int) -> np.ndarray:
    """Take one of several equal parts at random, then one of what is left, until there are enough rows.

    Filling two unequal sides directly would always keep a rare label's rows on the larger side.
    """
    taken = np.zeros(len(rows.labels), bool)
    while (missing := wanted - int(taken.sum())) > 0:
        rest = np.flatnonzero(~taken)
        groups, count = rows.groups[rest], -(-len(rest) // missing)
        if count > min(MAX_PARTS, len(np.unique(groups))):
            taken[rest] = _random_sample(groups, missing, rows.rng, at_least=int(not taken.any()))
            break
        part = stratify(rows.labels[rest], groups, count, rows.rng)
        sizes = np.bincount(part)
        # A part that one large group has swollen would overshoot.
        taken[rest] = part == rows.rng.choice(np.flatnonzero(sizes <= 1.25 * missing))
    return taken
