"""Data frames, lists of labels and categories, through `fit`."""

import copy

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import mlcbench
from mlcbench.contract.samples import sample
from mlcbench.data.features import with_categories

X, Y = sample("dense")
NAMES = np.array(["ant", "bee", "cat", "dog"])
LISTS = [NAMES[row > 0].tolist() for row in Y]
NUMBERS = pd.DataFrame(X, columns=[f"x{column}" for column in range(12)], index=np.arange(120)[::-1] * 2)
TICKETS = pd.DataFrame(
    {
        "ticket_id": [f"T{row}" for row in range(120)],
        "body": [f"{text} and so on".replace("btopic", "x") for text in sample("text")[0]],
        "colour": np.where(Y[:, 1], "red", "blue"),
        "size": pd.Categorical(np.arange(120) % 3),
        " price": pd.array([None, *range(119)], "Int64"),
    }
)


def fitted(X, y=Y, **options):
    return mlcbench.make_method("llsf").fit(X, y, **options)


def saved_and_loaded(method, folder):
    mlcbench.save_model(method, folder / "model")
    return mlcbench.load_model(folder / "model")


@pytest.mark.parametrize("form", [pd.DataFrame, pa.Table.from_pandas])
def test_columns_are_matched_by_name(form, tmp_path):
    method, expected = fitted(form(NUMBERS.reset_index(drop=True))), fitted(X).decision_function(X)
    shuffled = form(NUMBERS.iloc[:, ::-1].assign(note="unused"))
    for model in (method, saved_and_loaded(method, tmp_path)):
        np.testing.assert_allclose(model.decision_function(shuffled), expected)
    np.testing.assert_allclose(method.decision_function(X), expected)
    assert (method.n_features_in_, method.feature_names_in_.tolist()) == (12, list(NUMBERS))
    with pytest.raises(mlcbench.InputError, match="lacks the column 'x0'"):
        method.predict(form(NUMBERS.iloc[:, 1:]))


def test_the_columns_of_each_view_are_matched_by_name():
    views, classes = sample("views")
    frames = {name: pd.DataFrame(view).add_prefix("c") for name, view in views.named.items()}
    method = mlcbench.make_method("unimodal_logistic").fit(frames, classes)
    mirrored = {name: frame.iloc[:, ::-1] for name, frame in reversed(frames.items())}
    np.testing.assert_equal(method.top_k(mirrored, 1)[0], method.top_k(views, 1)[0])


def test_a_frame_may_hold_text_and_categories(tmp_path):
    method = fitted(TICKETS, LISTS, validation=(TICKETS.iloc[:9, ::-1], LISTS[:9]))
    assert method.columns_ == "table: 3 features, text: text" and method.score(TICKETS, LISTS) > 0.9
    later = TICKETS[TICKETS.colour == "red"].iloc[:, :0:-1].assign(unused=object())
    later["size"] = later["size"].cat.reorder_categories([2, 1, 0])
    expected = method.decision_function(TICKETS)[Y[:, 1] > 0]
    np.testing.assert_allclose(saved_and_loaded(method, tmp_path).decision_function(later), expected)


@pytest.mark.parametrize(
    "y", [LISTS, list(map(set, LISTS)), pd.Series(LISTS), pa.array(LISTS), pd.DataFrame(Y, columns=NAMES)]
)
def test_labels_may_come_by_name(y, tmp_path):
    method = fitted(X, y)
    assert method.classes_.tolist() == saved_and_loaded(method, tmp_path).label_names == NAMES.tolist()
    np.testing.assert_array_equal(method.decision_function(X), fitted(X).decision_function(X))
    assert method.score(X, pd.DataFrame(Y, columns=NAMES).iloc[:, ::-1]) == method.score(X, Y)


@pytest.mark.parametrize("form", [list, pd.Series, pa.array, lambda texts: pd.Series(texts, dtype="string")])
def test_a_missing_text_is_an_empty_one(form):
    texts = sample("text")[0][1:]
    method = fitted(form([None, *texts]))
    np.testing.assert_array_equal(method.predict(form([None, "x"])), fitted(["", *texts]).predict(["", "x"]))


def test_label_columns_with_numbers_for_names_are_matched_too():
    forwards = pd.DataFrame(Y, columns=list("0123"))
    backwards = forwards.iloc[:, ::-1]
    assert fitted(X, forwards).score(X, backwards) == fitted(X, backwards).score(X, forwards) == 1


def test_numbered_labels_are_told_from_a_matrix():
    assert fitted(X[:3], [[10], [2, 10], []]).classes_.tolist() == ["2", "10"]
    assert fitted(X[:3], [[1, 0], [0, 1], [0, 1]]).classes_.tolist() == [0, 1]
    with pytest.warns(UserWarning, match="left out: emu"):
        fitted(X, LISTS).score(X[:2], [["ant"], ["emu", "bee"]])


@pytest.mark.parametrize(
    ("y", "message"),
    [(["a;b", "a"], "list of its labels"), ([["a"], [1, 2]], "all must be"), ([[0, 1, 1], [1, 0]], "differ")],
)
def test_unclear_labels_are_refused(y, message):
    with pytest.raises(mlcbench.InputError, match=message):
        fitted(X[:2], y)


CODED = with_categories(np.column_stack([X[:, 0], Y @ [0, 1, 0, 2]]), {1: list("abcd")})


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X.copy(),
        lambda X: X.astype(np.float32),
        lambda X: X[:, ::-1][:, [1, 0]],
        lambda X: np.vstack([X[:5], X[5:]]),
        np.copy,
        copy.copy,
        copy.deepcopy,
    ],
)
def test_categories_survive(change):
    assert change(CODED).categories == {1: list("abcd")}


def test_categories_are_matched_by_value():
    method = fitted(CODED)
    reversed_codes = with_categories(np.column_stack([X[:, 0], 3 - CODED[:, 1]]), {1: list("dcba")})
    np.testing.assert_array_equal(method.decision_function(reversed_codes), method.decision_function(CODED))
    with pytest.raises(mlcbench.InputError, match="number their categories differently"):
        np.vstack([CODED, reversed_codes])
