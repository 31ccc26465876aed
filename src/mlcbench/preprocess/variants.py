"""Variants of a data set: some of its classes, labels or training rows; labels hidden or flipped."""

from dataclasses import replace
from typing import TypedDict, cast

import numpy as np

from mlcbench.data.labels import UNKNOWN, Labels
from mlcbench.errors import Declined, InputError, unknown_name
from mlcbench.numerics.blocks import row_blocks
from mlcbench.preprocess.splits import Fold
from mlcbench.seeds import derive_seed

MIN_POSITIVES = 10  # that a label needs among the training rows, to be drawn


class Variant(TypedDict, total=False):
    """The changes to a data set. Without any, it is whole."""

    classes: list[int]  # keep these label columns, and the rows that have any of them
    commonest: int  # keep so many labels, the commonest in the training rows, and the rows that have any
    labels: int  # keep so many labels, drawn at random
    missing: float  # hide this share of each training and validation row's labels
    noise: float  # flip each known label of those rows with this chance
    train_share: float  # keep this share of the training rows


def varied(
    variant: Variant, labels: Labels, fold: Fold, seed: int
) -> tuple[Fold, np.ndarray, Labels, Labels]:
    """The fold's rows and the label columns that remain, and its training and validation labels."""
    for key in sorted(variant.keys() - Variant.__optional_keys__):
        raise unknown_name("variant", key, sorted(Variant.__optional_keys__))
    columns = np.arange(labels.shape[1])
    if "classes" in variant:
        columns = np.asarray(variant["classes"])
    elif "commonest" in variant:
        columns = np.sort(np.argsort(-labels[fold.train].support, kind="stable")[: variant["commonest"]])
    if "classes" in variant or "commonest" in variant:
        labels = labels[:, columns]
        fold = _rows_of_classes(fold, labels.positives.getnnz(axis=1) > 0)
    if "train_share" in variant:
        fold = replace(
            fold, train=_sample(fold.train, variant["train_share"], derive_seed(seed, "train_share"))
        )
    if "labels" in variant:
        rng = np.random.default_rng(derive_seed(seed, "labels"))
        drawn = _draw_labels(labels[fold.train], variant["labels"], rng)
        columns, labels = columns[drawn], labels[:, drawn]

    def shown(part: str, rows: np.ndarray) -> Labels:
        kept = labels[rows]
        for key, change in ("noise", flip_labels), ("missing", hide_labels):
            if share := cast(float, variant.get(key)):
                Y = change(kept.dense(), share, derive_seed(seed, key, part))
                kept = Labels.from_matrix(Y, labels.space)
        return kept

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


def flip_labels(Y: np.ndarray, chance: float, seed: int) -> np.ndarray:
    """Flip each known entry with this chance. For one seed, a larger chance flips the same ones and more."""
    rng, flipped = np.random.default_rng(seed), Y.copy()
    for block in row_blocks(*Y.shape):
        flipped[block] ^= (rng.random(Y[block].shape) < chance) & (Y[block] != UNKNOWN)
    return flipped


def _sample(rows: np.ndarray, share: float, seed: int) -> np.ndarray:
    """For one seed, a larger share holds the rows of a smaller one."""
    if not (count := round(share * len(rows))):
        raise Declined(f"a share of {share:g} leaves none of the {len(rows)} training rows")
    return np.sort(np.random.default_rng(seed).permutation(rows)[:count])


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
