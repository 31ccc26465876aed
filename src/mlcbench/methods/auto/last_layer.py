"""The layer that turns the members' out-of-sample scores into calibrated probabilities."""

from collections.abc import Callable, Iterator

import numpy as np

from mlcbench.methods.auto.task import ScoreKind, Task
from mlcbench.numerics.blocks import row_blocks
from mlcbench.numerics.logistic import fit_single_logistic

SHARED_RIDGE, INTERCEPT_RIDGE, LABEL_RIDGE = 5.0, 0.01, 100.0
SHARED_TOLERANCE = 0.01  # of the summed log loss
CONJUGATE_GRADIENT_STEPS = 10
INTERCEPT_SCALE, CONTEXT_SCALE = 3, 6  # these loosen the ridge on a label's intercept and on the other labels
CONTEXT_LABELS = 512  # the commonest labels, whose probabilities inform the others
COOCCURRENCE_SMOOTHING = 2  # rows added to a label's count
TOP_LABELS, RANK_SHARPNESS = 6, 4  # a soft rank counts the row's best few labels whose logit is higher
# What keeps a logarithm or a quotient finite, by what it is added to.
SHARE_FLOOR, RANK_FLOOR, OTHERS_FLOOR, IMPLIED_FLOOR = 0.01, 0.5, 0.02, 0.005
ESTIMATE_SCALE, MARGIN_SCALE = 20, 3  # a regression's estimate acts as a logarithm from 1/20 on
LOWEST_LOGIT = -30  # lower ones give numbers so small that they slow the processor down
# A negative pair is fitted on with a chance of the first factor times its boosted probability, plus the
# second times the mean prior or else the least chance.
HARD_NEGATIVE_FACTOR, EASY_NEGATIVE_FACTOR, LEAST_CHANCE = 8, 2, 0.02
MAX_PAIRS = 400_000
FEWEST_BLOCK_ROWS = 64


class LastLayer:
    """Three logistic steps over (row, label) pairs. The first two are shared by all labels.

    1. z₁ from the label's prior, each member's score, and each member's best score in the row.
    2. z₂ from the same, the rank of z₁ in its row, and co-occurrence with the row's likely labels.
    3. z₂ plus each label's own small correction, from the members and the other labels' probabilities.

    While fitting, priors and co-occurrences leave out the row's own labels, as the members' scores do.
    `forms` says what each of the members' scores is.
    """

    def __init__(self, forms: list[ScoreKind]) -> None:
        self.forms = forms

    def fit(self, scores: list[np.ndarray], task: Task) -> np.ndarray:
        """Learn from the members' scores of `task.held`, and give those rows' probabilities."""
        labels = task.held_labels
        own = np.maximum(labels, 0).astype(np.float32)
        self.positives = task.Y.sum(axis=0).astype(np.float32)
        self.known = task.known_share * len(task.Y)
        self.context = np.argsort(-self.positives, kind="stable")[:CONTEXT_LABELS]
        self.cooccurrence = np.zeros((len(self.context), own.shape[1]), np.float32)
        for rows in _blocks(task.Y):
            Y = task.Y[rows].astype(np.float32)
            self.cooccurrence += Y[:, self.context].T @ Y
        self.cooccurrence[np.arange(len(self.context)), self.context] = 0

        def first(rows: slice) -> list[np.ndarray]:
            return self._member_features([part[rows] for part in scores], own[rows])

        def second(rows: slice) -> list[np.ndarray]:
            features = first(rows)
            return features + self._row_features(_combine(features, self.first), own[rows])

        chance = _sampling_chances(_sigmoid(scores[self.forms.index("logit")]), labels, task.prior)
        drawn = task.rng.random(chance.shape, np.float32) < chance
        self.first = _fit_shared(first, drawn, own, chance)
        task.check_time()
        self.second = _fit_shared(second, drawn, own, chance)
        logits = np.vstack([_combine(second(rows), self.second) for rows in _blocks(own)])
        self._fit_corrections(logits, scores, labels, task)
        return self._corrected(logits, scores)

    def probabilities(self, scores: list[np.ndarray]) -> np.ndarray:
        """Rows x labels, from the members' scores of new rows."""
        nothing = np.zeros_like(scores[0])
        features = self._member_features(scores, nothing)
        features += self._row_features(_combine(features, self.first), nothing)
        return self._corrected(_combine(features, self.second), scores)

    def _member_features(self, scores: list[np.ndarray], own: np.ndarray) -> list[np.ndarray]:
        """The prior's log odds; and each score, a second form of it, and its row's maximum."""
        positives = self.positives - own
        features = [np.log((positives + 0.5) / np.maximum(self.known - positives + 0.5, 0.5))]
        for form, score in zip(self.forms, scores, strict=True):
            if form == "share":
                transformed, score = np.log(score + SHARE_FLOOR), np.sqrt(score)
            elif form == "estimate":
                transformed = np.arcsinh(ESTIMATE_SCALE * score)
            else:
                transformed = _sigmoid(score if form == "logit" else MARGIN_SCALE * score)
            features += [score, transformed, score.max(axis=1, keepdims=True)]
        return features

    def _row_features(self, logits: np.ndarray, own: np.ndarray) -> list[np.ndarray]:
        p = _sigmoid(np.maximum(logits, LOWEST_LOGIT))
        top = np.sort(logits, axis=1)[:, ::-1][:, :TOP_LABELS]
        # A hard rank would turn rounding errors into jumps.
        soft_rank = sum(_sigmoid(RANK_SHARPNESS * (rival[:, None] - logits)) for rival in top.T)
        expected_others = np.maximum(p.sum(axis=1, keepdims=True) - p, 0)
        # P(this label | another), averaged over the row's other labels with weights p².
        weights = p * p / (p * p).sum(axis=1, keepdims=True)
        given = np.zeros_like(p)
        given[:, self.context] = (weights / (self.positives - own + COOCCURRENCE_SMOOTHING))[:, self.context]
        implied = given[:, self.context] @ self.cooccurrence
        implied -= own * ((given * own).sum(axis=1, keepdims=True) - given)
        implied = np.maximum(implied, 0) / (1 + OTHERS_FLOOR - weights)
        best, runner_up = top[:, :1], top[:, :2][:, -1:]
        standing = [best, runner_up, np.log(soft_rank + RANK_FLOOR), np.log(expected_others + OTHERS_FLOOR)]
        return [logits, p, *standing, implied, np.log(implied + IMPLIED_FLOOR)]

    def _fit_corrections(
        self, logits: np.ndarray, scores: list[np.ndarray], labels: np.ndarray, task: Task
    ) -> None:
        """One Newton step of a ridge logistic regression for each label, by conjugate gradients.

        numerics.logistic does not serve here: each label has features of its own, and the step is cut short.
        """
        p = _sigmoid(np.maximum(logits, LOWEST_LOGIT))
        hessians = (p * (1 - p) + 1e-9) * (labels >= 0)
        total = max(float(hessians.sum()), 1e-9)
        self.centres = [float((part * hessians).sum()) / total for part in (logits, *scores)]
        self.spreads = [
            (float(((part - centre) ** 2 * hessians).sum()) / total) ** 0.5 + 1e-3
            for part, centre in zip((logits, *scores), self.centres, strict=True)
        ]
        self.context_means = p[:, self.context].mean(axis=0)
        inputs, context = self._correction_inputs(logits, scores)

        def gradient(errors: np.ndarray) -> np.ndarray:
            return np.vstack([np.einsum("kil,il->kl", inputs, errors), context.T @ errors])

        residual = gradient(((labels > 0) - p) * (labels >= 0))
        self.corrections, direction = np.zeros_like(residual), residual.copy()
        squares = (residual**2).sum(axis=0)
        for _ in range(CONJUGATE_GRADIENT_STEPS):
            task.check_time()
            product = gradient(hessians * _correction(inputs, context, direction)) + LABEL_RIDGE * direction
            step = squares / ((direction * product).sum(axis=0) + 1e-20)
            self.corrections += step * direction
            residual -= step * product
            before, squares = squares, (residual**2).sum(axis=0)
            direction = residual + squares / (before + 1e-20) * direction

    def _correction_inputs(
        self, logits: np.ndarray, scores: list[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        parts = zip((logits, *scores), self.centres, self.spreads, strict=True)
        standardised = [(part - centre) / spread for part, centre, spread in parts]
        context = CONTEXT_SCALE * (_sigmoid(logits[:, self.context]) - self.context_means)
        return np.array([np.full_like(logits, INTERCEPT_SCALE), *standardised]), context

    def _corrected(self, logits: np.ndarray, scores: list[np.ndarray]) -> np.ndarray:
        correction = _correction(*self._correction_inputs(logits, scores), self.corrections)
        return _sigmoid((logits + correction).astype(float))  # in float32, confident labels would tie at 1


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    """Four times as fast as scipy.special.expit on float32, and every pair passes through it many times."""
    return 1 / (1 + np.exp(np.minimum(-logits, 80)))


def _correction(inputs: np.ndarray, context: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.einsum("kil,kl->il", inputs, weights[: len(inputs)]) + context @ weights[len(inputs) :]


def _sampling_chances(boosted: np.ndarray, labels: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """How likely each pair is to be fitted on. Most of the easy negatives can be spared."""
    negative = HARD_NEGATIVE_FACTOR * boosted + max(EASY_NEGATIVE_FACTOR * prior.mean(), LEAST_CHANCE)
    chance = np.where(labels > 0, 1, np.minimum(negative, 1)) * (labels >= 0)
    return chance * min(1, MAX_PAIRS / max(float(chance.sum()), 1))


def _combine(features: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
    logits = np.full_like(features[0], weights[-1])
    for feature, weight in zip(features, weights[:-1], strict=True):
        logits += weight * feature
    return logits


def _fit_shared(
    features: Callable[[slice], list[np.ndarray]], drawn: np.ndarray, Y: np.ndarray, chance: np.ndarray
) -> np.ndarray:
    """Logistic regression on the drawn pairs, weighted by 1 / chance. The intercept comes last."""
    parts = []
    for rows in _blocks(Y):
        cells = np.flatnonzero(drawn[rows])
        at = {1: cells // Y.shape[1], Y.shape[1]: cells}  # a feature has one value a row, or one a pair
        parts.append([feature.take(at[feature.shape[1]]) for feature in features(rows)])
    F, y, weights = np.hstack(parts).astype(float), Y[drawn].astype(float), 1 / chance[drawn].astype(float)
    ridge = np.append(np.full(len(F), SHARED_RIDGE), INTERCEPT_RIDGE)
    return fit_single_logistic(F, y, weights, ridge, SHARED_TOLERANCE).astype(np.float32)


def _blocks(Y: np.ndarray) -> Iterator[slice]:
    return row_blocks(*Y.shape, at_least=FEWEST_BLOCK_ROWS)
