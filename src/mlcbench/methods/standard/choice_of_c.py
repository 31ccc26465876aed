"""Choosing logistic regression's C, and a threshold for its probabilities, on held-out training rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from mlcbench.methods.training import Training
from mlcbench.numerics.design import Design, Linear
from mlcbench.numerics.logistic import fit_logistic
from mlcbench.numerics.overlap import f1
from mlcbench.numerics.ranks import mean_average_precision
from mlcbench.numerics.thresholds import best_threshold

HELD_SHARE = 0.2
ENOUGH_HELD_ROWS, MAX_HOLD_OUTS = 1000, 5  # small data is held out several times, to steady the choice
# The best C falls as the features' summed variance grows. The path starts at this product of the two.
FIRST_C_TIMES_VARIANCE, FIRST_C_RANGE = 10.0, (0.01, 10.0)
C_FACTOR = 3.0
STEPS_DOWN, STEPS_UP = 7, 3  # beyond that, a larger C costs much time and gains next to nothing
LEAST_GAIN = 0.001  # of quality, for which a step is taken
# At the large C that may be chosen, a fit's last digits take long and change no ranking.
PATH_TOLERANCE, CHOSEN_TOLERANCE = 3e-3, 1e-4


@dataclass(frozen=True)
class Trial:
    """Binary relevance at one C. Its quality is the mean of average precision and the best micro-F1."""

    C: float
    threshold: float
    quality: float
    models: list[Linear]  # one for each hold-out


def choose_c(data: Training, seed: int) -> Trial | None:
    """Step C down, or else up, as long as the quality rises. None if no held row has a label."""
    holds = [data.hold_out(HELD_SHARE, seed)]
    if data.validation is None and data.times is None:  # those give the same rows every time
        count = min(MAX_HOLD_OUTS, -(-ENOUGH_HELD_ROWS // len(holds[0][1].truth)))
        holds += [data.hold_out(HELD_SHARE, seed + number) for number in range(1, count)]
    labels = np.vstack([held.labels for _, held in holds])
    if not (labels > 0).any():
        return None
    designs = [Design(fitted.X) for fitted, _ in holds]

    def trial(C: float, before: Trial | None) -> Trial:
        starts = before.models if before else [None] * len(holds)
        models = [
            fit_logistic(design, fitted.Y, C, fitted.known, tolerance=PATH_TOLERANCE, start=start)
            for design, (fitted, _), start in zip(designs, holds, starts, strict=True)
        ]
        scores = expit(
            np.vstack([model.logits(held.X) for model, (_, held) in zip(models, holds, strict=True)])
        )
        threshold = best_threshold(labels, scores)
        chosen = labels[scores >= threshold]
        micro_f1 = f1(*np.array([np.sum(labels > 0), np.sum(chosen >= 0), np.sum(chosen > 0)]))
        return Trial(
            C, threshold, (float(micro_f1) + (mean_average_precision(labels, scores) or 0)) / 2, models
        )

    variance = max(float(designs[0].variances[:-1].sum()), np.finfo(float).eps)
    best = first = trial(float(np.clip(FIRST_C_TIMES_VARIANCE / variance, *FIRST_C_RANGE)), None)
    for factor, steps in ((1 / C_FACTOR, STEPS_DOWN), (C_FACTOR, STEPS_UP)):
        for _ in range(steps):
            following = trial(best.C * factor, best)
            if following.quality < best.quality + LEAST_GAIN:
                break
            best = following
        if best is not first:
            break
    return best
