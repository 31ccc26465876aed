import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlcbench.data.labels import Labels
from mlcbench.errors import Declined
from mlcbench.preprocess.splits import Fold
from mlcbench.preprocess.variants import hide_labels, varied

Y = (np.random.default_rng(0).random((100, 20)) < np.linspace(0.02, 0.5, 20)).astype(np.int8)
FOLD = Fold(0, 0, np.arange(60), np.arange(80, 100), np.arange(60, 80))


def apply_variant(variant, Y, fold, seed):
    fold, columns, train, validation = varied(variant, Labels.from_matrix(Y), fold, seed)
    return fold, columns, train.dense(), validation.dense()


def test_the_empty_variant_changes_nothing():
    fold, columns, train, validation = apply_variant({}, Y, FOLD, 0)
    assert fold is FOLD and columns.tolist() == list(range(20))
    assert np.array_equal(train, Y[:60]) and np.array_equal(validation, Y[60:80])


@given(st.sampled_from([0.1, 0.5, 0.9, 0.99]), st.integers(0, 999))
def test_hiding_keeps_a_positive_in_each_row_and_column_and_invents_none(share, seed):
    shown = hide_labels(Y, share, seed)
    assert np.array_equal(shown[shown >= 0], Y[shown >= 0])
    for axis in (0, 1):
        assert np.array_equal((shown > 0).any(axis=axis), Y.any(axis=axis))
    hidden = (shown < 0).sum(axis=1)
    assert hidden.max() <= round(share * 20)
    assert hidden.sum() >= round(share * 20) * 100 - 100 - 20


def test_positives_and_negatives_are_hidden_alike():
    dense = np.random.default_rng(0).integers(0, 2, (500, 50), np.int8)
    hidden = hide_labels(dense, 0.3, 0) < 0
    assert hidden.sum(axis=1).tolist() == [15] * 500
    assert hidden[dense == 1].mean() == pytest.approx(0.3, abs=0.015)
    assert np.ptp(hidden.mean(axis=0)) < 0.15


def test_test_labels_play_no_part_and_are_left_alone():
    scrambled, variant = Y.copy(), {"labels": 8, "missing": 0.5}
    scrambled[80:] = 1
    ours, theirs = apply_variant(variant, Y, FOLD, 3), apply_variant(variant, scrambled, FOLD, 3)
    assert all(np.array_equal(a, b) for a, b in zip(ours[1:], theirs[1:], strict=True))
    assert (ours[2] < 0).any() and (ours[3] < 0).any() and scrambled.min() == 0


def test_labels_are_drawn_afresh_among_the_frequent_ones():
    draws = {tuple(apply_variant({"labels": 8}, Y, FOLD, seed)[1]) for seed in range(20)}
    assert len(draws) > 15 and {len(set(draw)) for draw in draws} == {8}
    assert set().union(*draws) == set(np.flatnonzero(Y[:60].sum(axis=0) >= 10))
    with pytest.raises(Declined, match="20 labels with at least 10"):
        apply_variant({"labels": 20}, Y, FOLD, 0)


def test_classes_keep_their_rows_and_columns():
    classes = np.tile(np.eye(4, dtype=np.int8), (25, 1))
    fold, columns, train, validation = apply_variant({"classes": [3, 1]}, classes, FOLD, 0)
    assert columns.tolist() == [3, 1] and fold.test.tolist() == list(range(81, 100, 2))
    assert train.tolist() == [[0, 1], [1, 0]] * 15 and len(validation) == 10


def test_the_commonest_labels_are_those_of_the_training_rows():
    classes = np.eye(4, dtype=np.int8)[[3] * 30 + [1] * 20 + [0] * 10 + [0] * 19 + [1] + [0] * 19 + [3]]
    fold, columns, train, _ = apply_variant({"commonest": 2}, classes, FOLD, 0)
    assert columns.tolist() == [1, 3] and train.sum(axis=0).tolist() == [20, 30]
    assert (len(fold.train), fold.validation.tolist(), fold.test.tolist()) == (50, [79], [99])


def test_noise_flips_known_training_labels_and_more_noise_flips_the_same_and_more():
    partly = np.where(np.arange(20) == 3, -1, Y)
    (fold, _, less, _), (_, _, more, held) = (
        apply_variant({"noise": p}, partly, FOLD, 0) for p in (0.1, 0.3)
    )
    few, many = less != partly[:60], more != partly[:60]
    assert few.mean() == pytest.approx(0.095, abs=0.03) and many.mean() == pytest.approx(0.285, abs=0.04)
    assert fold is FOLD and many[few].all() and not many[:, 3].any() and (held != partly[60:80]).any()


def test_a_share_of_the_training_rows_is_nested_and_leaves_the_test_rows():
    (small, _, labels, _), (large, *_) = (apply_variant({"train_share": s}, Y, FOLD, 0) for s in (0.25, 0.5))
    assert (len(small.train), len(large.train)) == (15, 30) and small.test is FOLD.test
    assert set(small.train) < set(large.train) < set(FOLD.train) and np.array_equal(labels, Y[small.train])
    with pytest.raises(Declined, match="leaves none"):
        apply_variant({"train_share": 0.001}, Y, FOLD, 0)
