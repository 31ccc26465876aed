"""From margins to probabilities."""

import numpy as np

PLATT_STEPS = 60


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(np.minimum(-logits, 80)))


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def platt(decisions: np.ndarray, positive: np.ndarray) -> tuple[float, float]:
    """The slope and offset of the sigmoid that best fits Platt's smoothed targets, by damped Newton steps."""
    ones, zeros = int(positive.sum()), int((~positive).sum())
    targets = np.where(positive, (ones + 1) / (ones + 2), 1 / (zeros + 2))
    fit = np.array([0, np.log((ones + 1) / (zeros + 1))])
    mean, spread = decisions.mean(), decisions.std()
    if spread < 1e-9:
        return 0.0, float(fit[1])
    design = np.array([(decisions - mean) / spread, np.ones(len(decisions))])

    def loss_and_probabilities(fit: np.ndarray) -> tuple[float, np.ndarray]:
        logits = fit @ design
        softplus = np.maximum(logits, 0) + np.log(1 + np.exp(-np.abs(logits)))
        return softplus.sum() - targets @ logits, np.exp(logits - softplus)

    loss, p = loss_and_probabilities(fit)
    for _ in range(PLATT_STEPS):
        gradient = design @ (p - targets)
        step = np.linalg.solve((design * (p * (1 - p))) @ design.T + 1e-9 * np.eye(2), gradient)
        if gradient @ step < 1e-5:
            break
        step /= max(1, np.abs(step).max() / (1 + np.abs(fit).max()))
        while (trial := loss_and_probabilities(fit - step))[0] > loss:
            step /= 2
        fit, (loss, p) = fit - step, trial
    return float(fit[0] / spread), float(fit[1] - fit[0] * mean / spread)
