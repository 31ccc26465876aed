import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from iterstrat.ml_stratifiers import MultilabelStratifiedKFold

from mlcbench.errors import InputError
from mlcbench.preprocess.splits import make_folds

KINDS = ["stratified", "random", "interleaved"]


def labels(rows, count=12, seed=0):
    return (np.random.default_rng(seed).random((rows, count)) < np.geomspace(0.5, 0.02, count)).astype(
        np.int8
    )


def imbalance(Y, tests):
    counts = np.array([Y[test].sum(axis=0) for test in tests])
    return np.abs(counts - counts.mean(axis=0)).mean()


@given(st.sampled_from(KINDS), st.integers(7, 300), st.integers(2, 7), st.integers(1, 9), st.integers(0, 99))
def test_folds_test_each_row_once_and_differ_in_size_by_one_at_most(kind, rows, folds, count, seed):
    made = make_folds(labels(rows, count, seed), {"kind": kind, "folds": folds}, seed)
    assert [fold.fold for fold in made] == list(range(folds))
    assert sorted(np.concatenate([fold.test for fold in made])) == list(range(rows))
    assert np.ptp([len(fold.test) for fold in made]) <= 1
    assert all(np.array_equal(fold.train, np.setdiff1d(np.arange(rows), fold.test)) for fold in made)


@given(st.sampled_from(KINDS), st.integers(2, 300), st.floats(0.01, 0.99), st.integers(0, 99))
def test_a_hold_out_has_the_size_asked_for(kind, rows, share, seed):
    (fold,) = make_folds(labels(rows), {"kind": kind, "test_share": share}, seed)
    assert len(fold.test) == np.clip(round(share * rows), 1, rows - 1) == rows - len(fold.train)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [{"folds": 3}, {"test_share": 0.3}, {"test_share": 0.9}])
@given(st.lists(st.sampled_from([1, 2, 5, 60]), min_size=3, max_size=25), st.integers(0, 99))
def test_no_group_crosses_and_no_side_is_empty(kind, size, sizes, seed):
    groups = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(sizes)), sizes)).astype(str)
    made = make_folds(labels(len(groups)), {"kind": kind, **size}, seed, groups)
    assert len(made) == size.get("folds", 1)
    for fold in made:
        assert len(fold.train) and len(fold.test) and len(fold.train) + len(fold.test) == len(groups)
        assert not set(groups[fold.train]) & set(groups[fold.test])


def test_labels_are_balanced_at_least_as_well_as_by_the_reference_implementation():
    Y = labels(600, 40)
    peer = [test for _, test in MultilabelStratifiedKFold(5, shuffle=True, random_state=0).split(Y, Y)]
    assert imbalance(Y, [fold.test for fold in make_folds(Y, {}, 0)]) <= imbalance(Y, peer)


def test_groups_are_stratified_too():
    Y, groups = labels(900), np.random.default_rng(0).integers(0, 200, 900)
    ours, plain = ([fold.test for fold in make_folds(Y, {"kind": kind}, 0, groups)] for kind in KINDS[:2])
    assert imbalance(Y, ours) < imbalance(Y, plain) / 3
    assert np.ptp([len(test) for test in ours]) <= 10


def test_single_label_classes_are_divided_evenly_however_large():
    Y = np.repeat(np.eye(3, dtype=np.int8), [1503, 41, 6], axis=0)
    counts = np.array([Y[fold.test].sum(axis=0) for fold in make_folds(Y, {}, 0)])
    assert np.ptp(counts, axis=0).max() == 1


@pytest.mark.parametrize(
    ("split", "share"), [({"test_share": 0.2}, 0.2), ({"test_share": 0.3}, 0.3), ({}, 0.2)]
)
def test_each_of_ten_rows_is_tested_about_equally_often(split, share):
    Y = np.zeros((10, 1), np.int8)
    Y[:2] = 1
    tests = np.array([make_folds(Y, split, seed)[0].test for seed in range(300)])
    assert tests.shape == (300, 10 * share)
    assert np.abs(np.bincount(tests.ravel(), minlength=10) / 300 - share).max() < 0.09


def test_another_process_makes_the_same_folds():
    code = (
        "import numpy as np; from mlcbench.preprocess.splits import make_folds\n"
        "Y = np.random.default_rng(0).integers(0, 2, (40, 5))\n"
        "folds = [fold.test.tolist() for fold in make_folds(Y, {}, 7, np.array(list('abcdefghij') * 4))]"
    )
    here = {}
    exec(code, here)
    there = subprocess.check_output([sys.executable, "-c", code + "; print(folds)"], text=True)
    assert there.strip() == str(here["folds"])


def test_repeats_differ_and_more_of_them_keep_the_first():
    one, two = (make_folds(labels(50), {"folds": 2, "repeats": repeats}, 0) for repeats in (1, 2))
    assert [(fold.repeat, fold.fold) for fold in two] == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert np.array_equal(one[0].test, two[0].test)
    assert not any(np.array_equal(two[0].test, fold.test) for fold in two[2:])


def test_interleaved_puts_row_i_in_fold_i_mod_folds():
    assert make_folds(labels(10), {"kind": "interleaved", "folds": 3}, 0)[1].test.tolist() == [1, 4, 7]


def test_given_parts_and_a_sample_of_training_rows():
    parts = np.array([0] * 6 + [1] + [2] * 3, np.int8)
    (fold,) = make_folds(labels(10), {"kind": "given"}, 0, parts=parts)
    assert (fold.train.tolist(), fold.validation.tolist(), fold.test.tolist()) == (
        [*range(6)],
        [6],
        [7, 8, 9],
    )
    groups = np.array([0, 0, 1, 1, 2, 2, 3, 4, 4, 5])
    (fold,) = make_folds(labels(10), {"kind": "given", "train_rows": 4}, 0, groups, parts)
    assert (len(fold.train), len(fold.validation), fold.test.tolist()) == (4, 3, [7, 8, 9])
    assert not set(groups[fold.train]) & set(groups[fold.validation])


@pytest.mark.parametrize("groups", [None, np.arange(300) // 3])
def test_per_class_draws_rows_with_one_label(groups):
    Y = np.tile(np.eye(3, dtype=np.int8), (100, 1))
    Y[:30, 0] = 1
    (fold,) = make_folds(Y, {"kind": "per_class", "train": 25, "test": 7}, 0, groups)
    assert (Y[fold.train].sum(axis=0).tolist(), len(fold.train)) == ([25] * 3, 75)
    assert (Y[fold.test].sum(axis=0).tolist(), len(fold.test)) == ([7] * 3, 21)
    unit = np.arange(300) if groups is None else groups
    assert not set(unit[fold.train]) & set(unit[fold.test])


@pytest.mark.parametrize(
    ("split", "given", "message"),
    [
        ({"kind": "stratifed"}, {}, "did you mean 'stratified'"),
        ({"folds": 5}, {}, "at least 5 rows, and the data set has 4"),
        ({"folds": 3}, {"groups": np.array([0, 0, 1, 1])}, "at least 3 groups"),
        ({"folds": 1}, {}, "at least 2 folds"),
        ({"test_share": 20}, {}, "between 0 and 1"),
        ({"kind": "given"}, {}, "a training and a test part"),
        (
            {"kind": "given"},
            {"parts": np.array([0, 0, 2, 2]), "groups": np.array([0, 1, 1, 2])},
            "rows 2 and 3",
        ),
        ({"kind": "given", "train_rows": 3}, {"parts": np.array([0, 0, 2, 2])}, "has 2 rows"),
        ({"kind": "per_class", "train": 1, "test": 1}, {}, "class 1 has 1 rows"),
    ],
)
def test_an_impossible_split_is_explained(split, given, message):
    with pytest.raises(InputError, match=message):
        make_folds(np.eye(4, dtype=np.int8), split, 0, **given)
