"""Variants of a data set: some of its classes, a random subset of its labels, or labels partly hidden."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlcbench.data.dataset import UNKNOWN
from mlcbench.errors import Declined, InputError, unknown_name
from mlcbench.preprocess.splits import Fold
from mlcbench.seeds import derive_seed

KEYS = ("classes", "labels", "missing")
MIN_POSITIVES = 10


def apply_variant(
    variant: dict[str, Any], Y: np.ndarray, fold: Fold, seed: int
) -> tuple[Fold, np.ndarray, np.ndarray, np.ndarray]:
    """The fold's rows and the label columns that remain, and its training and validation labels."""
    if unknown := variant.keys() - KEYS:
        raise unknown_name("variant", min(unknown), KEYS)
    columns = np.arange(Y.shape[1])
    if "classes" in variant:
        columns = np.asarray(variant["classes"])
        fold = _rows_of_classes(fold, Y[:, columns].max(axis=1) > 0)
    if "labels" in variant:
        rng = np.random.default_rng(derive_seed(seed, "labels"))
        columns = columns[_draw_labels(Y[fold.train][:, columns], variant["labels"], rng)]
    train, validation = (Y[rows].take(columns, axis=1) for rows in (fold.train, fold.validation))
    if share := variant.get("missing"):
        train = hide_labels(train, share, derive_seed(seed, "missing", "train"))
        validation = hide_labels(validation, share, derive_seed(seed, "missing", "validation"))
    return fold, columns, train, validation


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


def _draw_labels(Y_train: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    frequent = np.flatnonzero((Y_train > 0).sum(axis=0) >= MIN_POSITIVES)
    if len(frequent) < count:
        raise Declined(
            f"{count} labels with at least {MIN_POSITIVES} training positives are needed, "
            f"and there are {len(frequent)}"
        )
    return np.sort(rng.choice(frequent, count, replace=False))
