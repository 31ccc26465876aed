import numpy as np
import pytest

from mlcbench.errors import InputError
from mlcbench.methods.training import Training
from mlcbench.preprocess.splits import make_folds

TIMES = np.random.default_rng(0).permutation(100)
Y = np.eye(2, dtype=np.int8)[TIMES % 2]


def folds_by(times, groups=None, **keys):
    return make_folds(Y, {"kind": "time", **keys}, 0, groups, times=times)


@pytest.mark.parametrize("times", [TIMES, np.datetime64("2020-01-01") + TIMES])
def test_the_latest_fifth_is_tested(times):
    (fold,) = folds_by(times)
    assert sorted(TIMES[fold.test]) == list(range(80, 100)) and len(fold.train) == 80


def test_each_fold_trains_on_all_that_came_before():
    folds = folds_by(TIMES, folds=3)
    assert [(len(f.train), TIMES[f.test].min(), TIMES[f.test].max()) for f in folds] == [
        (25, 25, 49),
        (50, 50, 74),
        (75, 75, 99),
    ]


@pytest.mark.parametrize("times", [TIMES // 30, np.minimum(TIMES, 3), np.maximum(TIMES, 96)])
def test_rows_of_one_time_stay_together(times):
    folds = folds_by(times, folds=3)
    assert len(folds) == 3 and all(times[fold.train].max() < times[fold.test].min() for fold in folds)


def test_a_group_that_training_has_seen_is_not_tested():
    (fold,) = folds_by(TIMES, TIMES % 90)
    assert sorted(TIMES[fold.test]) == list(range(80, 90)) and len(fold.train) == 80


@pytest.mark.parametrize(
    ("times", "groups", "message"),
    [
        (None, None, "a time for each row"),
        (np.where(TIMES, TIMES, np.nan), None, "a time for each row"),
        (TIMES[1:], None, "each of the 100 rows"),
        (TIMES * 0, None, "2 different times"),
        (TIMES, TIMES % 5, "none is left"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(times, groups, message):
    with pytest.raises(InputError, match=message):
        folds_by(times, groups)


def test_a_method_holds_out_the_latest_rows():
    rows = Training(TIMES[:, None], Y, times=TIMES).subset(np.flatnonzero(TIMES < 50))
    assert sorted(rows.hold_out(0.1, seed=0)[1].X[:, 0]) == [45, 46, 47, 48, 49]
