import numpy as np
import pytest

from mlcbench import score
from mlcbench.evaluate.rare_labels import frequency_bands

RNG = np.random.default_rng(0)
TRAINING, Y = RNG.random((2, 300, 12)) < 0.6 / np.arange(1, 13)
TRAINING[:, -1] = False
SCORES = RNG.normal(Y)
OURS = score(Y, SCORES, SCORES > 1, training=TRAINING)


@pytest.mark.parametrize("k", [1, 3, 5])
def test_propensity_scored_precision_follows_its_formula(k):
    propensity = 1 / (1 + (np.log(300) - 1) * 2.5**0.55 * np.exp(-0.55 * np.log(TRAINING.sum(axis=0) + 1.5)))
    gained = np.take_along_axis(Y / propensity, np.argsort(-SCORES)[:, :k], axis=1)
    assert OURS[f"psp@{k}"] == pytest.approx(gained.sum() / np.sort(Y / propensity)[:, -k:].sum())
    assert f"psp@{k}" not in score(Y, SCORES)


def test_bands_hold_a_third_of_the_positives_each_and_equal_labels_together():
    assert frequency_bands(np.array([2, 10, 0, 5, 5, 4, 4])).tolist() == [2, 0, 2, 1, 1, 2, 2]
    assert frequency_bands(np.array([3, 3, 3])).tolist() == [0, 0, 0]


@pytest.mark.parametrize(("place", "band"), list(enumerate(["head", "middle", "tail"])))
def test_a_bands_metrics_count_its_labels_only(place, band):
    own = frequency_bands(TRAINING.sum(axis=0)) == place
    in_top = np.sort(SCORES)[:, -5, None] <= SCORES
    assert OURS[f"{band}_f1"] == pytest.approx(score(Y[:, own], chosen=SCORES[:, own] > 1)["micro_f1"])
    assert OURS[f"{band}_recall@5"] == pytest.approx(in_top[Y & own].mean())
