"""`mlcbench.score`: the metrics of arrays that a user passes in, with the arguments checked once."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from mlcbench.data.checks import named_labels
from mlcbench.data.frames import as_numbers, column_names, is_frame
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.data.predictions import Predictions, Scores, TopK
from mlcbench.errors import InputError, at
from mlcbench.evaluate.accumulation import evaluate
from mlcbench.evaluate.registry import METRICS, metrics_named
from mlcbench.numerics.blocks import row_blocks
from mlcbench.numerics.matrices import Matrix, to_dense

T = TypeVar("T")

BATCH_ROWS = 2**15  # a batch's figures for each row then stay in the processor's cache


def score(
    Y: Labels | ArrayLike,
    scores: Predictions | TopK | Mapping[str, ArrayLike] | ArrayLike | None = None,
    chosen: Labels | ArrayLike | None = None,
    metrics: Iterable[str] | None = None,
    retrieval: str = "distance",
    training: Labels | ArrayLike | None = None,
) -> dict[str, float]:
    """Metrics by name. One that is undefined on these labels, or lacks its input, is absent.

    Args:
        Y: The truth: `Labels`, or a rows x labels matrix of 1, 0, and -1 or NaN for unknown.
            Where it and another argument name their columns, as data frames do, they are matched by name.
        scores: A rows x labels matrix, a `TopK`, or for two views a dict of one matrix for each.
            `Predictions` bring their chosen labels too. Rows are matched by position.
        chosen: The chosen labels, as a dense or sparse 0/1 matrix.
        metrics: The names of the wanted metrics; by default all. Naming one that top-k scores cannot give
            exactly is an error.
        retrieval: How the scores of two views are compared.
        training: The labels of the training rows, for the metrics that weigh labels by their rarity.
    """
    # Lists of labels have no order of their own, so they take that of a frame of scores.
    ordered = is_frame(Y) or isinstance(Y, Labels)
    labels = named_labels(Y, column_names(scores) if is_frame(scores) and not ordered else None)
    space = labels.space
    scores, chosen = _in_order(scores, space), _in_order(chosen, space)
    if training is not None:
        with at("training"):
            training = named_labels(training, space.names if space.is_named else None, len(space))
    if isinstance(scores, Predictions):
        chosen, scores = scores.chosen if chosen is None else chosen, scores.scores
    if scores is None and chosen is None:
        raise InputError("there is nothing to score: pass scores, chosen labels or both")
    predictions = Predictions(
        np.arange(len(labels)),
        None if scores is None else _checked_scores(scores, labels.shape, retrieval),
        None if chosen is None or isinstance(chosen, dict) else _checked_choice(chosen, labels.shape),
    )
    names = [metrics] if isinstance(metrics, str) else METRICS if metrics is None else metrics
    batches = [predictions[rows] for rows in row_blocks(len(labels), 1, cells=BATCH_ROWS)]
    result = evaluate(labels, lambda: batches, metrics_named(names), retrieval, training)
    if metrics is not None and isinstance(scores, TopK):
        for name, reason in result.unavailable.items():
            raise InputError(f"{name} is unavailable: {reason}")
    return result.values


def _in_order(given: T, space: LabelSpace) -> T | Labels | np.ndarray:
    """A frame's or Labels' columns in the order of Y's, if they name any of Y's labels."""
    table: Labels | np.ndarray | None
    if isinstance(given, Labels):
        table, names = given, given.space.names if given.space.is_named else None
    elif is_frame(given) and (table := as_numbers(given)) is not None:
        names = column_names(given)
    else:
        return given
    if not names or not space.is_named or names == space.names or set(names).isdisjoint(space.names):
        return table
    for name in sorted(set(names) ^ set(space.names)):
        raise InputError(f"columns are matched with Y's by name, and only one side has the label {name!r}")
    position = {name: place for place, name in enumerate(names)}
    return table[:, [position[name] for name in space.names]]


def _checked_scores(
    scores: TopK | Mapping[str, ArrayLike] | ArrayLike, shape: tuple[int, int], retrieval: str
) -> Scores:
    if isinstance(scores, TopK):
        return _checked_lists(scores, shape)
    if not isinstance(scores, Mapping):
        return _numbers(scores, "scores", shape)
    # Embeddings have a width of their own.
    widths = [np.shape(view)[-1:] for view in scores.values()] if retrieval == "cosine" else []
    expected = (shape[0], *widths[0]) if widths else shape
    views = {name: _numbers(view, f"the scores of {name}", expected) for name, view in scores.items()}
    if any(np.isinf(view).any() for view in views.values()):
        raise InputError("retrieval needs finite scores")
    return views


def _checked_lists(best: TopK, shape: tuple[int, int]) -> TopK:
    labels = np.asarray(best.labels)
    if labels.dtype.kind not in "iu" or labels.ndim != 2 or not labels.size:
        raise InputError("top-k scores must give their labels as positions: a rows x k array of integers")
    listed = np.sort(labels, axis=1)
    if best.shape != shape or listed.min() < 0 or listed.max() >= shape[1] or not np.diff(listed).all():
        raise InputError(f"top-k scores must list distinct labels below {shape[1]} for {shape[0]} rows")
    return TopK(labels, _numbers(best.scores, "scores", labels.shape), best.width)


def _numbers(given: Matrix, what: str, shape: tuple[int, ...]) -> np.ndarray:
    values = to_dense(given)
    _check_shape(values, what, shape)
    if np.isnan(values.min()):
        raise InputError(f"{what} hold NaN")
    return values if values.dtype in (np.float32, np.float64) else values.astype(np.float64)


def _checked_choice(chosen: Labels | Matrix, shape: tuple[int, int]) -> sparse.csr_matrix:
    if isinstance(chosen, Labels):
        chosen = chosen.signed()
    chosen = chosen if sparse.issparse(chosen) else np.asarray(chosen)
    _check_shape(chosen, "chosen", shape)
    with suppress(InputError):
        if (cells := Labels.from_matrix(chosen)).unknown is None:
            return cells.positives
    raise InputError("chosen may hold only 0 and 1; pass real values as scores")


def _check_shape(values: Matrix, what: str, shape: tuple[int, ...]) -> None:
    if values.dtype.kind not in "biuf" or values.shape != shape:
        raise InputError(
            f"{what} must be numbers of shape {shape}, not {values.dtype} of shape {values.shape}"
        )
