from dataclasses import dataclass

import numpy as np
import pytest
from scipy import sparse

import mlcbench
from mlcbench.data.copies import count_copies, find_copies, joined
from mlcbench.data.features import Views, stack_rows, take_rows
from mlcbench.data.profile import profile
from mlcbench.preprocess.splits import count_leaked, make_folds

rng = np.random.default_rng(0)
ROWS = 300
NOISE = (rng.random((ROWS, 5)) < 0.3).astype(np.int8)


def texts(words, vocabulary, rows=ROWS):
    return [" ".join(f"w{word}" for word in row) for row in rng.integers(vocabulary, size=(rows, words))]


DISTINCT = {
    "measurements": rng.normal(size=(ROWS, 2)),
    "missing values": np.where(np.eye(ROWS, 4), np.nan, rng.normal(size=(ROWS, 4))),
    "flags": rng.integers(2, size=(ROWS, 30)).astype(float),
    "counts": sparse.csr_matrix(rng.poisson(0.01, (ROWS, 2000)).astype(float)),
    "text": texts(15, 500),
    "chinese": ["".join(map(chr, row)) for row in rng.integers(0x4E00, 0x5000, (ROWS, 12))],
    "mixed": Views({"text": texts(1, 5), "table": rng.normal(size=(ROWS, 3))}),
}
BY_CHANCE = {
    "categories": rng.integers(6, size=(900, 3)).astype(float),
    "one-hot categories": sparse.csr_matrix(np.eye(5)[rng.integers(5, size=(900, 4))].reshape(900, -1)),
    "a category's attributes": rng.normal(size=(20, 6))[rng.integers(20, size=900)],
    "one rounded number": rng.normal(size=(900, 1)).round(2),
    "two words": texts(2, 300, 2000),
    "four common words": texts(4, 6, 900),
    "a word beside a flag": Views(
        {"text": texts(1, 200, 900), "table": rng.integers(2, size=(900, 1)) * 1.0}
    ),
    "empty texts": [*DISTINCT["text"], "", " ", ""],
    "empty rows": stack_rows([DISTINCT["counts"], sparse.csr_matrix((9, 2000))]),
}


def twice(X):
    return stack_rows([X, X])


@pytest.mark.parametrize("kind", DISTINCT)
def test_copies_are_found_and_nothing_else(kind):
    X = DISTINCT[kind]
    assert find_copies(X) is None
    assert find_copies(twice(X)).tolist() == [*range(ROWS)] * 2
    assert find_copies(stack_rows([X, take_rows(X, [7] * 40)])).tolist() == [*range(ROWS), *[7] * 40]


@pytest.mark.parametrize("kind", BY_CHANCE)
def test_rows_that_are_equal_by_chance_are_no_copies(kind):
    assert find_copies(BY_CHANCE[kind]) is None


def test_case_spacing_and_the_sign_of_zero_do_not_hide_a_copy():
    respelt = "  " + DISTINCT["text"][3].upper().replace(" ", "\r\n")
    assert find_copies([*DISTINCT["text"], respelt])[-1] == 3
    flags = DISTINCT["flags"]
    assert find_copies(np.vstack([flags, np.where(flags[3], 1, -0.0)]))[-1] == 3


def test_groups_that_share_a_copy_become_one():
    assert joined(list("aabbcd"), np.array([0, 1, 1, 2, 3, 4])).tolist() == [0, 0, 0, 0, 1, 2]


@pytest.mark.parametrize("kind", ["stratified", "random", "interleaved"])
def test_noise_labels_on_doubled_rows_give_chance(kind):
    data = mlcbench.Dataset(twice(DISTINCT["text"]), twice(NOISE))
    assert profile(data)["copies"] == count_copies(data.copies) == 2 * ROWS

    def outcome(**setting):
        folds = make_folds(data.labels, {"kind": kind, "folds": 7} | setting, 0, copies=data.copies)
        train, test = folds[0].train, folds[0].test
        method = mlcbench.make_method("sklearn.neighbors:KNeighborsClassifier", n_neighbors=1)
        scores = method.fit(take_rows(data.X, train), data.Y[train]).decision_function(
            take_rows(data.X, test)
        )
        return count_leaked(folds, data.copies), mlcbench.score(data.Y[test], scores)["macro_auc"]

    assert outcome() == (0, pytest.approx(0.5, abs=0.1))
    leaked, auc = outcome(group_copies=False)
    assert leaked > ROWS and auc > 0.7


def test_a_given_split_keeps_its_copies_apart():
    copies = find_copies(twice(DISTINCT["text"]))
    folds = make_folds(twice(NOISE), {"kind": "given"}, 0, parts=np.repeat([0, 2], ROWS), copies=copies)
    assert count_leaked(folds, copies) == len(folds[0].test) == ROWS


@dataclass(kw_only=True, eq=False)
class HoldingOut(mlcbench.Method):
    def learn(self, data):
        fitted, held = data.hold_out(0.3, 0)
        self.on_both_sides_ = len(np.intersect1d(fitted.X[:, 0], held.X[:, 0]))


def test_fit_holds_out_copies_together():
    X, Y = twice(DISTINCT["measurements"]), twice(NOISE)
    assert HoldingOut().fit(X, Y).on_both_sides_ == 0
    assert HoldingOut().fit(X, Y, groups=np.arange(2 * ROWS) // 3).on_both_sides_ == 0
    assert HoldingOut().fit(X, Y, group_copies=False).on_both_sides_ > 50


def test_the_same_text_is_a_copy_only_where_it_is_scored_alone():
    captions = texts(8, 500)
    captions[1], captions[2], captions[3] = captions[0], "", ""
    named = {"text": captions, "image": DISTINCT["measurements"]}
    copies = find_copies(Views(named, paired=True))
    assert copies[0] == copies[1] and count_copies(copies) == 2
    assert find_copies(Views(named)) is None
