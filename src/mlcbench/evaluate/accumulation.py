"""Running predictions through metrics, a batch at a time. Only the modules of those metrics are loaded."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from mlcbench.data.labels import Labels
from mlcbench.data.predictions import Predictions, TopK
from mlcbench.errors import InputError
from mlcbench.evaluate.base import Accumulator, Batch, Setting
from mlcbench.evaluate.bootstrap import Bootstrap
from mlcbench.evaluate.metric import Metric
from mlcbench.registry import import_target


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What comparing predictions with their labels gave."""

    values: dict[str, float]  # by metric, without those that are undefined or lack their input
    resampled: dict[str, np.ndarray]  # the values on each resample, NaN where undefined; none for an area
    unavailable: dict[str, str]  # why the form of the scores rules a metric out
    label_counts: np.ndarray | None  # 3 x labels: the rows that have a label, are given it, and both


def evaluate(
    labels: Labels,
    batches: Callable[[], Iterable[Predictions]],
    metrics: Mapping[str, Metric],
    retrieval: str = "distance",
    training: Labels | None = None,
    bootstrap: Bootstrap | None = None,
) -> Evaluation:
    """Compare predictions with the truth.

    Args:
        labels: The truth.
        batches: Gives the predictions for those rows, in their order. It may be called twice.
        metrics: The entries of the wanted metrics, by name.
        retrieval: How the scores of two views are compared.
        training: The labels of the rows that the method learned from, which say how rare each label is.
        bootstrap: Resamples of the rows, on each of which the metrics are computed too.
    """
    at_hand = {
        "": True,
        "training labels": training is not None,
        "a hierarchy": any(labels.space.parents or ()),
    }
    metrics = {name: metric for name, metric in metrics.items() if at_hand[metric.also_needs]}
    accumulators: list[Accumulator] = []
    unavailable: dict[str, str] = {}
    counts = None
    for batch in _with_labels(labels, batches()):
        unavailable |= {name: why for name, metric in metrics.items() if (why := _ruled_out(metric, batch))}
        if batch.rows.start == 0:
            wanted = {name: metric for name, metric in metrics.items() if _has_input(metric, batch)}
            targets = dict.fromkeys(metric.target for metric in wanted.values())
            setting = Setting(labels, wanted, retrieval, training, bootstrap or Bootstrap.draw(len(labels)))
            accumulators = [import_target(f"mlcbench.{target}")(setting) for target in targets]
        for accumulator in accumulators:
            (accumulator.preview if accumulator.previews else accumulator.update)(batch)
        if batch.predictions.chosen is not None:
            cells = batch.labels.positives, batch.predicted, batch.correct
            counts = np.array([each.getnnz(axis=0) for each in cells]) + (0 if counts is None else counts)
    if previewed := [accumulator for accumulator in accumulators if accumulator.previews]:
        for batch in _with_labels(labels, batches()):
            for accumulator in previewed:
                accumulator.update(batch)
    found = {name: value for accumulator in accumulators for name, value in accumulator.compute().items()}
    defined = [
        name for name in metrics if name in found.keys() - unavailable and not np.isnan(found[name][0])
    ]
    resampled = {name: found[name][1:] for name in defined if len(found[name]) > 1}
    return Evaluation({name: float(found[name][0]) for name in defined}, resampled, unavailable, counts)


def _with_labels(labels: Labels, batches: Iterable[Predictions]) -> Iterator[Batch]:
    done = 0
    for predictions in batches:
        rows = slice(done, done := done + len(predictions))
        if len(predictions) and done <= len(labels):
            yield Batch(rows, labels if len(predictions) == len(labels) else labels[rows], predictions)
    if done != len(labels):
        raise InputError(f"there are predictions for {done:,} rows, and labels for {len(labels):,}")


def _has_input(metric: Metric, batch: Batch) -> bool:
    scores = batch.predictions.scores
    return {
        "all scores": isinstance(scores, np.ndarray),
        "top scores": isinstance(scores, np.ndarray | TopK),
        "chosen labels": batch.predictions.chosen is not None,
        "two views": isinstance(scores, dict),
    }[metric.needs]


def _ruled_out(metric: Metric, batch: Batch) -> str:
    """Why a metric cannot be had exactly from these scores; empty if it can, or if it needs none."""
    scores = batch.predictions.scores
    if scores is None and metric.needs in ("all scores", "top scores"):
        return "it needs scores, and the method gives only labels"
    if not isinstance(scores, TopK):
        return ""
    if metric.needs == "all scores":
        return f"it needs the scores of all labels, and only each row's best {scores.k} are given"
    # An unknown label leaves the ranking, and the one that would move up in its place is not listed.
    if metric.depth and (batch.ranks.known < np.minimum(batch.known, metric.depth)).any():
        return f"it needs the best {metric.depth} known labels of each row, and fewer are listed"
    return ""
