"""Variants of a data set: some of its classes, a random subset of its labels, or labels partly hidden."""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from mlcbench.data.labels import UNKNOWN, Labels
from mlcbench.errors import Declined, InputError, unknown_name
from mlcbench.preprocess.splits import Fold
from mlcbench.seeds import derive_seed

MIN_POSITIVES = 10  # that a label needs among the training rows, to be drawn


class Variant(TypedDict, total=False):
    """The changes to a data set. Without any, it is whole."""

    classes: list[int]  # keep these label columns, and the rows that have any of them
    labels: int  # keep so many labels, drawn at random
    missing: float  # hide this share of each training and validation row's labels


def varied(
    variant: Variant, labels: Labels, fold: Fold, seed: int
) -> tuple[Fold, np.ndarray, Labels, Labels]:
    """The fold's rows and the label columns that remain, and its training and validation labels."""
    for key in sorted(variant.keys() - Variant.__optional_keys__):
        raise unknown_name("variant", key, sorted(Variant.__optional_keys__))
    columns = np.arange(labels.shape[1])
    if "classes" in variant:
        columns = np.asarray(variant["classes"])
        labels = labels[:, columns]
        fold = _rows_of_classes(fold, labels.positives.getnnz(axis=1) > 0)
    if "labels" in variant:
        rng = np.random.default_rng(derive_seed(seed, "labels"))
        drawn = _draw_labels(labels[fold.train], variant["labels"], rng)
        columns, labels = columns[drawn], labels[:, drawn]

    def shown(part: str, rows: np.ndarray) -> Labels:
        if not (share := variant.get("missing")):
            return labels[rows]
        Y = hide_labels(labels[rows].dense(), share, derive_seed(seed, "missing", part))
        return Labels.from_matrix(Y, labels.space)

    return fold, columns, shown("train", fold.train), shown("validation", fold.validation)


def hide_labels(Y: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Make round(share x labels) entries of each row unknown, positive and negative alike.

    One true label is then shown again in each row, and next each column, that has lost all it had.
    """
    if not 0 <= share < 1:
        raise InputError(f"the share of missing labels must be at least 0 and below 1, not {share}")
    rng = np.random.default_rng(seed)
    rows, labels = Y.shape
    hidden = np.tile(np.arange(labels) < round(share * labels), (rows, 1))
    shown = np.where(rng.permuted(hidden, axis=1, out=hidden), np.int8(UNKNOWN), Y)
    for truth, visible in ((Y, shown), (Y.T, shown.T)):
        bare = np.flatnonzero(~(visible > 0).any(axis=1))
        line, place = np.nonzero(truth[bare] > 0)
        lines, first, counts = np.unique(line, return_index=True, return_counts=True)
        visible[bare[lines], place[first + rng.integers(counts)]] = 1
    return shown


def _rows_of_classes(fold: Fold, member: np.ndarray) -> Fold:
    train, test, validation = (rows[member[rows]] for rows in (fold.train, fold.test, fold.validation))
    if not len(train) or not len(test):
        raise Declined(f"these classes have {len(train)} training and {len(test)} test rows in this fold")
    return replace(fold, train=train, test=test, validation=validation)


def _draw_labels(train: Labels, count: int, rng: np.random.Generator) -> np.ndarray:
    frequent = np.flatnonzero(train.support >= MIN_POSITIVES)
    if len(frequent) < count:
        raise Declined(
            f"{count} labels with at least {MIN_POSITIVES} training positives are needed, "
            f"and there are {len(frequent)}"
        )
    return np.sort(rng.choice(frequent, count, replace=False))
