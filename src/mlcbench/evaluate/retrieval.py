"""Cross-modal retrieval: every row's one view queries the other view of all rows, its own included.

An item is relevant if it shares a label with the query. Items that tie all take the precision at the end
of their tie, as in scikit-learn's average precision, so the order of the gallery never matters.
"""

from collections.abc import Iterable, Iterator
from typing import TypedDict

import numpy as np

from mlcbench.data.predictions import Predictions
from mlcbench.errors import InputError, unknown_name
from mlcbench.evaluate.base import Accumulator, Batch, Setting, Values
from mlcbench.evaluate.label_curves import LabelCurves
from mlcbench.numerics.blocks import row_blocks

RULES = ("distance", "shared_class", "cosine")
RECALL_STEPS = 20


class Curves(TypedDict):
    """A table of precision against recall, for both directions of retrieval."""

    direction: list[str]
    recall: list[float]
    precision: list[float]


class Retrieval(Accumulator):
    """Each view's AUC, and mean average precision both ways. Embeddings (`cosine`) have no AUC.

    Every query ranks the whole gallery, so all scores are kept. A resample draws only the queries.
    """

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.batches: list[Predictions] = []

    def update(self, batch: Batch) -> None:
        self.batches.append(batch.predictions)

    def compute(self) -> Values:
        labels, rule, whole = self.setting.labels, self.setting.retrieval, Predictions.stack(self.batches)
        assert isinstance(whole.scores, dict)
        text, image = (whole.scores[name] for name in text_and_image(whole.scores))
        metrics = {}
        for name, scores in (("auc_text", text), ("auc_image", image)) if rule != "cosine" else ():
            curves, batch = (
                LabelCurves(self.setting),
                Batch(slice(0, len(whole)), labels, Predictions(whole.ids, scores)),
            )
            curves.preview(batch)
            curves.update(batch)
            if "macro_auc" in (areas := curves.compute()):
                metrics[name] = areas["macro_auc"]
        if labels.positives.nnz:
            forth, back = self._mean_precision(text, image), self._mean_precision(image, text)
            metrics |= {"map_text_to_image": forth, "map_image_to_text": back, "map": (forth + back) / 2}
        return metrics

    def _mean_precision(self, queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        labels, bootstrap = self.setting.labels, self.setting.bootstrap
        values = _average_precisions(labels.dense(), queries, gallery, self.setting.retrieval)
        asking = labels.positives.getnnz(axis=1) > 0
        return bootstrap.ratio(bootstrap.sums(asking, values), bootstrap.sums(asking, np.ones(len(values))))


def text_and_image(views: Iterable[str]) -> list[str]:
    """The two views' names. Unless one is called `text` or `image`, the first stands for the text."""
    names = sorted(views, key=lambda name: (name == "image") - (name == "text"))
    if len(names) != 2:
        raise InputError(f"retrieval needs exactly two views, not {len(names)}: {', '.join(names)}")
    return names


def mean_average_precision(Y: np.ndarray, queries: np.ndarray, gallery: np.ndarray, rule: str) -> float:
    """The mean average precision of `queries` on `gallery`, both with the labels `Y`, ranked by `rule`."""
    return float(_average_precisions(Y, queries, gallery, rule).mean())


def _average_precisions(Y: np.ndarray, queries: np.ndarray, gallery: np.ndarray, rule: str) -> np.ndarray:
    blocks = _precision_at_hits(Y, queries, gallery, rule)
    return np.concatenate(
        [np.add.reduceat(precision, first) / relevant for precision, first, relevant in blocks]
    )


def precision_recall_curves(
    Y: np.ndarray, scores_by_view: dict[str, np.ndarray], rule: str = "distance"
) -> Curves:
    """At recall 0, 0.05, ..., 1: the mean over queries of the best precision at that recall or beyond."""
    text, image = (scores_by_view[name] for name in text_and_image(scores_by_view))
    steps = np.arange(RECALL_STEPS + 1)
    curves: Curves = {"direction": [], "recall": [], "precision": []}
    for direction, queries, gallery in (("text_to_image", text, image), ("image_to_text", image, text)):
        total, count = np.zeros(len(steps)), 0
        for precision, first, relevant in _precision_at_hits(Y, queries, gallery, rule):
            hits_needed = np.maximum(-(-relevant[:, None] * steps // RECALL_STEPS), 1)
            best = np.maximum.reduceat(precision, (first[:, None] + hits_needed - 1).ravel())
            total += np.maximum.accumulate(best.reshape(-1, len(steps))[:, ::-1], axis=1).sum(axis=0)[::-1]
            count += len(first)
        if count:
            curves["direction"] += [direction] * len(steps)
            curves["recall"] += (steps / RECALL_STEPS).tolist()
            curves["precision"] += (total / count).tolist()
    return curves


def _precision_at_hits(
    Y: np.ndarray, queries: np.ndarray, gallery: np.ndarray, rule: str
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """By blocks of labelled queries: the precision at each relevant item; each query's start and count."""
    queries, gallery = _comparable(queries, rule), _comparable(gallery, rule)
    labels = (Y > 0).astype(np.float32)
    asking, size = np.flatnonzero(labels.any(axis=1)), len(gallery)
    for block in row_blocks(len(asking), size):
        rows = asking[block]
        # Relevance rides in the lowest bit, so one plain sort does the work of an argsort.
        keys = _remoteness(queries[rows], gallery, rule)
        keys <<= 1
        keys |= labels[rows] @ labels.T > 0
        keys.sort(axis=1)
        hits = np.flatnonzero((keys.astype(np.uint8) & 1).view(bool))
        starts = np.arange(len(rows)) * size
        first = np.searchsorted(hits, starts)
        relevant = np.diff(first, append=len(hits))
        found = np.arange(1.0, len(hits) + 1) - np.repeat(first, relevant)
        precision = found / (hits - np.repeat(starts - 1, relevant))
        at_hits = keys.ravel()[hits]
        ends_tie = np.append(at_hits[1:] != at_hits[:-1], True)
        ends_tie[first - 1] = True
        if not ends_tie.all():
            ends = np.flatnonzero(ends_tie)
            precision = np.repeat(precision[ends], np.diff(ends, prepend=-1))
        yield precision, first, relevant


def _comparable(points: np.ndarray, rule: str) -> np.ndarray:
    if rule not in RULES:
        raise unknown_name("retrieval rule", rule, RULES)
    points = np.ascontiguousarray(points, dtype=np.float64)
    if rule == "shared_class" and (points < 0).any():
        raise InputError("ranking by shared_class needs class probabilities, but a score is negative")
    if rule == "cosine":
        lengths = np.linalg.norm(points, axis=1, keepdims=True)
        return points / np.where(lengths > 0, lengths, 1)
    return points


def _remoteness(queries: np.ndarray, gallery: np.ndarray, rule: str) -> np.ndarray:
    """Integers whose low 63 bits grow as a pair matches less: non-negative floats sort as their bits do."""
    if rule == "distance":
        from scipy.spatial.distance import cdist

        return cdist(queries, gallery, "sqeuclidean").view(np.uint64)
    similarity = queries @ gallery.T
    if rule == "cosine":
        similarity += 2
    return ~similarity.view(np.uint64)
