import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from mlcbench.numerics.ridge import PENALTIES, best_penalty


def draw(rows, features):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, features)) * (rng.random((rows, features)) < 0.08)
    Y = X @ rng.normal(size=(features, 6)) + 0.5 * rng.normal(size=(rows, 6)) > 0.3
    return X, Y.astype(np.int8), PENALTIES * X.var(axis=0).sum()


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("shape", [(120, 20), (90, 100)])
def test_it_chooses_as_scikit_learns_leave_one_out_does(shape, form):
    X, Y, penalties = draw(*shape)
    expected = RidgeCV(penalties).fit(X, Y).alpha_
    assert penalties[0] < expected < penalties[-1]
    assert best_penalty(form(X), Y) == pytest.approx(expected)


def test_copies_of_a_row_are_left_out_together():
    X, Y, _ = draw(14, 60)
    groups = np.repeat(np.arange(14), 2 + np.arange(14) % 3)
    X, Y = X[groups], Y[groups]

    def error(penalty):
        return np.square(
            cross_val_predict(Ridge(penalty), X, Y, groups=groups, cv=LeaveOneGroupOut()) - Y
        ).sum()

    expected = min(PENALTIES * X.var(axis=0).sum(), key=error)
    assert best_penalty(X, Y, groups) == pytest.approx(expected)
    assert best_penalty(X, Y) < expected / 10


def test_constant_features_and_a_single_group_still_give_a_penalty():
    X, Y, _ = draw(30, 20)
    assert best_penalty(np.ones((30, 2)), Y) == best_penalty(np.zeros((30, 2)), Y) == 1
    assert best_penalty(X, Y, np.zeros(30, int)) == best_penalty(X, Y)
