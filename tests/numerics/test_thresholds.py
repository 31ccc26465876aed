import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlcbench import score
from mlcbench.numerics.blocks import row_blocks
from mlcbench.numerics.overlap import errors_avoided, f1
from mlcbench.numerics.thresholds import TUNABLE, best_threshold, row_thresholds


@pytest.mark.parametrize("metric", TUNABLE)
@given(st.integers(0, 10_000), st.sampled_from([0, 0.1, 0.5]))
def test_no_threshold_beats_the_best_one(metric, seed, density):
    rng = np.random.default_rng(seed)
    Y = (rng.random((8, 4)) < density).astype(np.int8)
    scores = rng.integers(-4, 4, Y.shape) + 2.0 * Y
    Y[rng.random(Y.shape) < 0.1] = -1

    def quality(cut):
        return score(Y, chosen=scores >= cut)[metric] * (-1 if metric == "hamming_loss" else 1)

    assert quality(best_threshold(Y, scores, metric)) == pytest.approx(max(map(quality, range(-4, 8))))


def test_the_threshold_lies_midway_and_separates_neighbouring_floats():
    Y = np.array([[0, 1]])
    assert best_threshold(Y, np.array([[0.25, 0.75]])) == 0.5
    close = np.array([[1, np.nextafter(np.float32(1), np.float32(2))]], np.float32)
    assert (close >= best_threshold(Y, close)).tolist() == [[False, True]]


def test_row_thresholds_worked_by_hand():
    scores = np.tile([0.9, 0.7, 0.4, 0.2], (6, 1))
    Y = np.array([[1, 1, 0, 0], [1, 0, 0, 1], [1, 1, 1, 1], [1, -1, 0, 0], [0, 0, 0, 0], [-1] * 4])
    # The second row has F1 = 2/3 with one label and with four.
    np.testing.assert_allclose(row_thresholds(Y, scores, f1, (0, 1)), [0.55, 0.8, 0.1, 0.65, 0.95, np.nan])
    np.testing.assert_allclose(row_thresholds(Y, scores, f1), [0.55, 0.8, -0.3, 0.65, 1.4, np.nan])


@pytest.mark.parametrize("measure", [f1, errors_avoided])
def test_no_threshold_serves_a_row_better_than_its_own(measure):
    rng = np.random.default_rng(0)
    Y, scores = rng.integers(-1, 2, (300, 6)), rng.integers(-3, 3, (300, 6))

    def quality(cut):
        chosen = (scores > cut) & (Y >= 0)
        return measure((Y > 0).sum(axis=1), chosen.sum(axis=1), (chosen & (Y > 0)).sum(axis=1))

    best = np.max([quality(cut) for cut in range(-4, 4)], axis=0)
    np.testing.assert_array_equal(quality(row_thresholds(Y, scores, measure)[:, None]), best)


def test_blocks_cover_the_rows_within_their_size():
    assert list(row_blocks(5, 10, cells=25)) == [slice(0, 2), slice(2, 4), slice(4, 5)]
    assert list(row_blocks(5, 99, cells=25, at_least=3)) == [slice(0, 3), slice(3, 5)]
    assert not list(row_blocks(0, 0))
