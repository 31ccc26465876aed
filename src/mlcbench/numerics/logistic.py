"""L2 logistic regression, with the objective and optimum of scikit-learn's LogisticRegression(C):

    minimise  Σᵢ −log P(yᵢ | xᵢ) + ‖w‖² / 2C,   with a free intercept.

Many targets on the same features are solved side by side by L-BFGS, so that the work is in matrix
products. One target on a handful of features takes Newton steps instead, of which it needs far fewer.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from mlcbench.errors import Declined
from mlcbench.numerics.design import Design, Linear
from mlcbench.numerics.lbfgs import minimise
from mlcbench.numerics.matrices import Matrix

TOLERANCE = 1e-6  # the share of the objective that may be left to gain
CERTAIN = 40.0  # a logit whose probability is 0 or 1 to within rounding
# Outputs are solved in blocks that fit the processor's cache, yet of enough outputs for efficient products
# as long as memory allows.
CACHED_CELLS, EFFICIENT_OUTPUTS, MAX_BLOCK_CELLS = 500_000, 64, 8_000_000
MAX_CLASS_CELLS = 100_000_000
NEWTON_STEPS = 60
LEAST_SPREAD = 1e-3  # added to a feature's standard deviation, so that a constant one does no harm


def constant_labels(Y: np.ndarray, known: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Which labels take one value on all their known rows, and each label's share of positives there."""
    positives = (Y if known is None else Y * known).sum(axis=0)
    counts = len(Y) if known is None else known.sum(axis=0)
    return (positives == 0) | (positives == counts), positives / np.maximum(counts, 1)


def fit_logistic(
    X: Matrix | Design,
    Y: np.ndarray,
    C: float = 1.0,
    known: np.ndarray | None = None,
    allowed: np.ndarray | None = None,
    tolerance: float = TOLERANCE,
    start: Linear | None = None,
) -> Linear:
    """One model for each 0/1 column of Y; `expit(model.logits(X))` gives the probabilities.

    Only cells where `known` is true count. A constant label gets no weights and a certain bias.
    `allowed` (labels x k) says which of the last k features each label may use. A fit ends when less than the
    share `tolerance` of its objective is left to gain. A model `start` for a nearby C saves steps.
    """
    design = _design(X, 0 if allowed is None else allowed.shape[1])
    constant, shares = constant_labels(Y, known)
    model = Linear.zeros(design.features, Y.shape[1])
    model.bias[constant] = np.where(shares[constant] > 0, CERTAIN, -CERTAIN)
    order = np.argsort(shares, kind="stable")  # labels of like frequency take like numbers of steps
    for labels in _blocks(order[~constant[order]], design, 1):
        problems = _Binary(design, C, Y, known, allowed, labels)
        if start is None:
            points = np.zeros((len(labels), design.size), np.float32)
            points[:, -1] = np.log(shares[labels] / (1 - shares[labels]))
        else:
            points = design.points(start, labels)
            # A label that was constant for `start` has no slope to follow from its certain bias.
            lost = np.abs(start.bias[labels]) == CERTAIN
            points[lost, -1] = 0
        design.store(minimise(problems, points, tolerance), model, labels)
    return model


def fit_multinomial(
    X: Matrix | Design, classes: np.ndarray, C: float = 1.0, tolerance: float = TOLERANCE
) -> Linear:
    """A softmax model of class numbers 0, 1, 2, ...; `softmax(model.logits(X))` gives the probabilities.

    If `classes` has several columns, each is a target of its own, and their outputs follow one another.
    A number that no row has gets probability 0. The other parameters are those of `fit_logistic`.
    """
    design = _design(X, 0)
    classes = classes.reshape(design.rows, -1).astype(np.intp)
    widths = classes.max(axis=0) + 1
    if max(design.rows, 8 * design.size) * int(widths.max()) > MAX_CLASS_CELLS:
        raise Declined(
            f"a softmax over {widths.max():,} classes is too large for "
            f"{design.rows:,} rows and {design.features:,} features"
        )
    model = Linear.zeros(design.features, int(widths.sum()))
    firsts = np.cumsum(widths) - widths
    for width in np.unique(widths[widths > 1]):
        for targets in _blocks(np.flatnonzero(widths == width), design, width):
            counts = np.array([np.bincount(classes[:, target]) for target in targets])
            start = np.zeros((len(targets), width, design.size), np.float32)
            start[:, :, -1] = np.log(np.maximum(counts / design.rows, np.exp(-CERTAIN)))
            problems = _Multinomial(design, C, classes[:, targets], counts)
            points = minimise(problems, start.reshape(len(targets), -1), tolerance)
            outputs = (firsts[targets, None] + np.arange(width)).ravel()
            design.store(points.reshape(-1, design.size), model, outputs)
    return model


def fit_single_logistic(
    F: np.ndarray, targets: np.ndarray, weights: np.ndarray, ridge: np.ndarray, tolerance: float
) -> np.ndarray:
    """The slopes, and last the intercept, that minimise a weighted log loss plus Σⱼ ridgeⱼ βⱼ² / 2.

    Args:
        F: Features x rows. The coefficients β are those of the standardised features.
        targets: Each row's probability of being positive.
        weights: Each row's weight.
        ridge: The penalty on each feature, and last on the intercept.
        tolerance: The fit ends when a Newton step would gain less than half of this.
    """
    if not len(targets):
        return np.zeros(len(ridge))
    means, spreads = F.mean(axis=1), F.std(axis=1) + LEAST_SPREAD
    F = np.vstack([(F - means[:, None]) / spreads[:, None], np.ones(len(targets))])

    def loss(point: np.ndarray) -> float:
        logits = point @ F
        softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
        return float(weights @ (softplus - targets * logits) + ridge @ point**2 / 2)

    odds = (weights @ targets + 0.5) / (weights @ (1 - targets) + 0.5)
    point = np.append(np.zeros(len(means)), np.log(odds))
    value = loss(point)
    for _ in range(NEWTON_STEPS):
        p = expit(point @ F)
        gradient, root = F @ (weights * (p - targets)) + ridge * point, F * np.sqrt(weights * p * (1 - p))
        step = np.linalg.solve(root @ root.T + np.diag(ridge), gradient)
        if gradient @ step < tolerance:
            break
        while (trial := loss(point - step)) > value:
            step /= 2
        point, value = point - step, trial
    slopes = point[:-1] / spreads
    return np.append(slopes, point[-1] - slopes @ means)


def platt(margins: np.ndarray, positive: np.ndarray) -> tuple[float, float]:
    """The slope and offset of the sigmoid of `margins` that best fits Platt's smoothing of `positive`."""
    ones, zeros = int(positive.sum()), int((~positive).sum())
    if (spread := margins.std()) < 1e-9:
        return 0.0, float(np.log((ones + 1) / (zeros + 1)))
    targets = np.where(positive, (ones + 1) / (ones + 2), 1 / (zeros + 2))
    F, no_ridge = margins[None] / spread, np.full(2, 1e-9)
    slope, offset = fit_single_logistic(F, targets, np.ones(len(targets)), no_ridge, tolerance=1e-5)
    return float(slope / spread), float(offset)


def _design(X: Matrix | Design, pinned: int) -> Design:
    return X if isinstance(X, Design) else Design(X, pinned)


def _blocks(targets: np.ndarray, design: Design, width: int) -> Iterator[np.ndarray]:
    longest = max(design.rows, 4 * design.size)
    outputs = max(CACHED_CELLS // longest, min(EFFICIENT_OUTPUTS, MAX_BLOCK_CELLS // longest))
    if len(targets):
        yield from np.array_split(targets, -(-len(targets) // max(1, outputs // width)))


def _ridge(design: Design, C: float) -> np.ndarray:
    return np.append(np.full(design.size - 1, 1 / C), 0).astype(np.float32)


class _Binary:
    """Σᵢ log(1 + exp(−sᵢzᵢ)) + ‖w‖²/2C for each label, with sign s = ±1, or 0 where it is unknown."""

    def __init__(
        self,
        design: Design,
        C: float,
        Y: np.ndarray,
        known: np.ndarray | None,
        allowed: np.ndarray | None,
        labels: np.ndarray,
    ) -> None:
        self.design, self.ridge = design, _ridge(design, C)
        self.flips = 1 - 2 * Y.take(labels, axis=1).astype(np.float32)
        self.unknown_loss = np.zeros(len(labels))
        if known is not None:
            self.flips *= known[:, labels]
            self.unknown_loss = np.log(2) * (self.flips == 0).sum(axis=0)
        self.allowed = None if allowed is None else allowed[labels]
        self.ones = np.ones(design.rows, np.float32)
        self.noise = 1e-7 * design.rows + 1e-5 * self.unknown_loss.max()

    def evaluate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        margins = self.design.times(points)
        margins *= self.flips
        errors = np.clip(margins, -CERTAIN, CERTAIN)
        np.exp(errors, out=errors)
        losses = errors + 1
        errors /= losses
        np.maximum(np.log(losses, out=losses), margins, out=losses)  # exact beyond the clip too
        loss = self.ones @ losses - self.unknown_loss
        errors *= self.flips
        # In a calibrated model, the errors' sizes sum to twice the curvature Σ p(1 − p).
        curvature = self.ones @ np.abs(errors, out=losses) / 2 + 1e-12
        pull = points * self.ridge
        gradient = self.design.gradient(errors)
        gradient += pull
        diagonal = 1 / (curvature[:, None] * self.design.variances + self.ridge)
        if self.allowed is not None:
            diagonal[:, -1 - self.allowed.shape[1] : -1] *= self.allowed
        return np.maximum(loss, 0) + np.vecdot(points, pull) / 2, gradient, diagonal

    def keep(self, rows: np.ndarray) -> None:
        self.flips, self.unknown_loss = self.flips.take(rows, axis=1), self.unknown_loss[rows]
        self.allowed = None if self.allowed is None else self.allowed[rows]


class _Multinomial:
    """Σᵢ (log Σₖ exp zᵢₖ − zᵢ,yᵢ) + ‖W‖²/2C for each target."""

    def __init__(self, design: Design, C: float, classes: np.ndarray, counts: np.ndarray) -> None:
        self.design, self.classes = design, classes
        # Two classes share one weight vector in scikit-learn; as a softmax, that doubles the penalty.
        self.ridge = _ridge(design, C) * np.where((counts > 0).sum(axis=1) == 2, 2, 1)[:, None, None]
        self.ridge = self.ridge.astype(np.float32)
        self.ones = np.ones(design.rows, np.float32)
        self.noise = 1e-6 * design.rows

    def evaluate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows, targets = self.classes.shape
        W = points.reshape(targets, -1, self.design.size)
        width = W.shape[1]
        # Rows x classes x targets, so that sums over a few classes still run along long vectors.
        logits = self.design.times(W.swapaxes(0, 1).reshape(width * targets, -1))
        logits = logits.reshape(rows, width, targets)
        true = (np.arange(rows)[:, None] * width + self.classes) * targets + np.arange(targets)
        logits -= logits.take(true)[:, None]
        excess = np.zeros((rows, targets), np.float32)
        if logits.max() > CERTAIN:  # rare, and maxima along a short axis are slow
            excess = logits.max(axis=1)
            logits -= excess[:, None]
        errors = np.exp(np.maximum(logits, -CERTAIN, out=logits), out=logits)
        totals = np.einsum("nkt->nt", errors)
        loss = self.ones @ (np.log(totals) + excess)
        errors /= totals[:, None]
        errors.reshape(-1)[true] -= 1
        errors = errors.reshape(rows, -1)
        gradient = self.design.gradient(errors).reshape(width, targets, -1).swapaxes(0, 1)
        curvature = (self.ones @ np.abs(errors, out=errors)).reshape(width, targets).T / 2 + 1e-6
        diagonal = 1 / (curvature[:, :, None] * self.design.variances + self.ridge)
        pull = W * self.ridge
        value = loss + np.vecdot(points, pull.reshape(targets, -1)) / 2
        return value, (pull + gradient).reshape(targets, -1), diagonal.reshape(targets, -1)

    def keep(self, rows: np.ndarray) -> None:
        self.classes, self.ridge = self.classes[:, rows], self.ridge[rows]
