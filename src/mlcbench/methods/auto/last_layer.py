"""The layer that turns the members' out-of-sample scores into calibrated probabilities."""

from collections.abc import Callable, Iterator

import numpy as np

from mlcbench.methods.auto.task import Task
from mlcbench.methods.probabilities import sigmoid

SHARED_RIDGE = 5.0
LABEL_RIDGE = 100.0
CONTEXT_LABELS = 512  # the commonest labels, whose probabilities inform the others
MAX_PAIRS = 400_000
BLOCK_CELLS = 100_000
Features = Callable[[slice], list[np.ndarray]]


class LastLayer:
    """Three logistic steps over (row, label) pairs. The first two are shared by all labels.

    1. z₁ from the label's prior, each member's score, and each member's best score in the row.
    2. z₂ from the same, the place of z₁ in its row, and co-occurrence with the row's likely labels.
    3. z₂ plus each label's own small correction, from the members and the other labels' probabilities.

    While fitting, priors and co-occurrences leave out the row's own labels, as the members' scores do.
    """

    def __init__(self, forms: list[str]) -> None:
        self.forms = forms

    def fit(self, scores: list[np.ndarray], task: Task) -> np.ndarray:
        """Returns the held rows' probabilities."""
        labels = task.labels[task.held]
        own = np.maximum(labels, 0).astype(np.float32)
        self.positives = task.Y.sum(axis=0).astype(np.float32)
        self.known = task.known_share * len(task.Y)
        self.context = np.argsort(-self.positives, kind="stable")[:CONTEXT_LABELS]
        self.together = np.zeros((len(self.context), own.shape[1]), np.float32)
        for rows in _blocks(task.Y):
            Y = task.Y[rows].astype(np.float32)
            self.together += Y[:, self.context].T @ Y
        self.together[np.arange(len(self.context)), self.context] = 0

        def first(rows: slice) -> list[np.ndarray]:
            return self._of_members([part[rows] for part in scores], own[rows])

        def second(rows: slice) -> list[np.ndarray]:
            features = first(rows)
            return features + self._of_row(_combine(features, self.first), own[rows])

        chance = _chances(sigmoid(scores[self.forms.index("logit")]), labels, task.prior)
        drawn = task.rng.random(chance.shape, np.float32) < chance
        self.first = _regress(first, drawn, own, chance)
        task.check_time()
        self.second = _regress(second, drawn, own, chance)
        logits = np.vstack([_combine(second(rows), self.second) for rows in _blocks(own)])
        self._fit_corrections(logits, scores, labels, task)
        return self._corrected(logits, scores)

    def probabilities(self, scores: list[np.ndarray]) -> np.ndarray:
        nothing = np.zeros_like(scores[0])
        features = self._of_members(scores, nothing)
        features += self._of_row(_combine(features, self.first), nothing)
        return self._corrected(_combine(features, self.second), scores)

    def _of_members(self, scores: list[np.ndarray], own: np.ndarray) -> list[np.ndarray]:
        positives = self.positives - own
        features = [np.log((positives + 0.5) / np.maximum(self.known - positives + 0.5, 0.5))]
        for form, score in zip(self.forms, scores, strict=True):
            if form == "share":
                bent, score = np.log(score + 0.01), np.sqrt(score)
            elif form == "estimate":
                bent = np.arcsinh(20 * score)
            else:
                bent = sigmoid(score if form == "logit" else 3 * score)
            features += [score, bent, score.max(axis=1, keepdims=True)]
        return features

    def _of_row(self, logits: np.ndarray, own: np.ndarray) -> list[np.ndarray]:
        p = sigmoid(np.maximum(logits, -30))
        leaders = np.sort(logits, axis=1)[:, :-7:-1]
        # A soft rank among the leaders: a hard one would turn rounding errors into jumps.
        ahead = sum(sigmoid(4 * (leader[:, None] - logits)) for leader in leaders.T)
        others = np.maximum(p.sum(axis=1, keepdims=True) - p, 0)
        # The chance of this label given another, averaged over the row's likely labels.
        likely = p * p / (p * p).sum(axis=1, keepdims=True)
        sources = np.zeros_like(p)
        sources[:, self.context] = (likely / (self.positives - own + 2))[:, self.context]
        implied = sources[:, self.context] @ self.together
        implied -= own * ((sources * own).sum(axis=1, keepdims=True) - sources)
        implied = np.maximum(implied, 0) / (1.02 - likely)
        place = [leaders[:, :1], leaders[:, :2][:, -1:], np.log(0.5 + ahead), np.log(others + 0.02)]
        return [logits, p, *place, implied, np.log(implied + 0.005)]

    def _fit_corrections(
        self, logits: np.ndarray, scores: list[np.ndarray], labels: np.ndarray, task: Task
    ) -> None:
        """One Newton step of a ridge logistic regression for each label, by conjugate gradients."""
        p = sigmoid(np.maximum(logits, -30))
        curvature = (p * (1 - p) + 1e-9) * (labels >= 0)
        total = max(float(curvature.sum()), 1e-9)
        self.centres = [float((part * curvature).sum()) / total for part in (logits, *scores)]
        self.spreads = [
            (float(((part - centre) ** 2 * curvature).sum()) / total) ** 0.5 + 1e-3
            for part, centre in zip((logits, *scores), self.centres, strict=True)
        ]
        self.usual = p[:, self.context].mean(axis=0)
        inputs, context = self._inputs(logits, scores)

        def gradient(errors: np.ndarray) -> np.ndarray:
            return np.vstack([np.einsum("kil,il->kl", inputs, errors), context.T @ errors])

        residual = gradient(((labels > 0) - p) * (labels >= 0))
        self.corrections, direction = np.zeros_like(residual), residual.copy()
        size = (residual**2).sum(axis=0)
        for _ in range(10):
            task.check_time()
            bend = gradient(curvature * _shift(inputs, context, direction)) + LABEL_RIDGE * direction
            step = size / ((direction * bend).sum(axis=0) + 1e-20)
            self.corrections += step * direction
            residual -= step * bend
            before, size = size, (residual**2).sum(axis=0)
            direction = residual + size / (before + 1e-20) * direction

    def _inputs(self, logits: np.ndarray, scores: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The factors 3 and 6 loosen the ridge on the intercept and on the other labels."""
        scaled = zip((logits, *scores), self.centres, self.spreads, strict=True)
        inputs = [np.full_like(logits, 3), *((part - centre) / spread for part, centre, spread in scaled)]
        return np.array(inputs), 6 * (sigmoid(logits[:, self.context]) - self.usual)

    def _corrected(self, logits: np.ndarray, scores: list[np.ndarray]) -> np.ndarray:
        # In double precision, so that confident labels do not tie at 1.
        return sigmoid((logits + _shift(*self._inputs(logits, scores), self.corrections)).astype(float))


def _shift(inputs: np.ndarray, context: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.einsum("kil,kl->il", inputs, weights[: len(inputs)]) + context @ weights[len(inputs) :]


def _chances(shares: np.ndarray, labels: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """How likely each pair is to be fitted on. Most of the easy negatives can be spared."""
    chance = np.where(labels > 0, 1, np.minimum(8 * shares + max(2 * prior.mean(), 0.02), 1)) * (labels >= 0)
    return chance * min(1, MAX_PAIRS / max(float(chance.sum()), 1))


def _combine(features: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
    logits = np.full_like(features[0], weights[-1])
    for feature, weight in zip(features, weights[:-1], strict=True):
        logits += weight * feature
    return logits


def _regress(features: Features, drawn: np.ndarray, Y: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """Ridge logistic regression on the drawn pairs, weighted by 1 / chance. The intercept comes last."""
    parts = []
    for rows in _blocks(Y):
        cells = np.flatnonzero(drawn[rows])
        at = {1: cells // Y.shape[1], Y.shape[1]: cells}  # a feature has one value a row, or one a pair
        parts.append([feature.take(at[feature.shape[1]]) for feature in features(rows)])
    F, y, weights = np.hstack(parts).astype(float), Y[drawn].astype(float), 1 / chance[drawn].astype(float)
    if not len(y):
        return np.zeros(len(F) + 1, np.float32)
    centres, spreads = F.mean(axis=1), F.std(axis=1) + 1e-3
    F = np.vstack([(F - centres[:, None]) / spreads[:, None], np.ones(len(y))])
    ridge = np.append(np.full(len(centres), SHARED_RIDGE), 0.01)

    def loss(point: np.ndarray) -> float:
        z = point @ F
        return float(
            weights @ (np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z))) - y * z) + ridge @ point**2 / 2
        )

    point = np.append(np.zeros(len(centres)), np.log((weights @ y + 0.5) / (weights @ (1 - y) + 0.5)))
    for _ in range(30):
        p = sigmoid(point @ F)
        gradient, root = F @ (weights * (p - y)) + ridge * point, F * np.sqrt(weights * p * (1 - p))
        step, current = np.linalg.solve(root @ root.T + np.diag(ridge), gradient), loss(point)
        if gradient @ step < 0.01:
            break
        while loss(point - step) > current:
            step /= 2
        point -= step
    slopes = point[:-1] / spreads
    return np.append(slopes, point[-1] - slopes @ centres).astype(np.float32)


def _blocks(Y: np.ndarray) -> Iterator[slice]:
    step = max(64, BLOCK_CELLS // Y.shape[1])
    return (slice(start, start + step) for start in range(0, len(Y), step))
