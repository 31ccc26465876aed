"""The one fit chain, the files that parameters name, and keeping users' code away from shared arrays."""

import copy
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import mlcbench
from mlcbench.contract.samples import sample
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.methods.base import Chain
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import to_dense
from mlcbench.parameters import Location


def test_a_chain_sees_each_part_of_a_fit_in_order():
    calls = []

    class Recording(Chain):
        def prepare(self, method, raw):
            calls.append("prepare")
            return super().prepare(method, raw)

        def resample(self, method, data, resampler):
            calls.append(resampler)
            return super().resample(method, data, resampler)

        def learn(self, method, data):
            calls.append("learn")
            super().learn(method, data)

    X, Y = sample("dense")
    chained, plain = (mlcbench.make_method("llsf", resample="lp_rus") for _ in range(2))
    chained.fit_raw(Training(X, Y), Recording())
    assert calls == ["prepare", "lp_rus", "learn"]
    assert np.array_equal(chained.decision_function(X), plain.fit(X, Y).decision_function(X))


def wipe(X):
    values = X.data if sparse.issparse(X) else X
    values[:] = [""] * len(X) if isinstance(X, list) else 0


class Scribbler:
    """Scores a row by its first cell, and then overwrites all that it was given."""

    text_as, takes = "raw", ("dense", "sparse", "text")

    def fit(self, X, Y):
        wipe(X), wipe(Y)
        return self

    def decision_function(self, X):
        first = np.array([[len(text)] for text in X]) if isinstance(X, list) else to_dense(X)[:, :1]
        scores = np.tile(first, 4)
        wipe(X)
        return scores

    def predict(self, X):
        return self.decision_function(X) > 0.5


@dataclass(kw_only=True, eq=False)
class ScribblingMethod(mlcbench.Method):
    text_as = "raw"

    def learn(self, data):
        for rows in filter(None, (data, data.validation)):
            wipe(rows.X), wipe(rows.Y), wipe(rows.labels), wipe(rows.truth.positives)

    def scores(self, X):
        return Scribbler().decision_function(X)


@pytest.mark.parametrize("kind", ["dense", "sparse", "text"])
@pytest.mark.parametrize("name", ["Scribbler", "ScribblingMethod"])
def test_a_write_to_the_input_reaches_nobody(name, kind):
    X, Y = sample(kind)
    before, labels = copy.deepcopy(X), Labels.from_matrix(Y)
    method = mlcbench.make_method(f"{__name__}:{name}", scale="none").fit(X, labels, validation=(X, labels))
    list(method.learn_each([method], method.prepare(Training(X, labels))))
    scores, decisions = method.decision_function(X), method.predict(X)
    assert scores.any() and np.array_equal(decisions, scores > 0.5)
    assert np.array_equal(to_dense(X), to_dense(before)) and np.array_equal(labels.dense(), Y)


@dataclass(kw_only=True, eq=False)
class Counter(mlcbench.Method):
    lexicon: Location | None = None
    title: str = "a.txt"

    def learn(self, data):
        self.support_ = data.truth.support


class Reader(Scribbler):
    def __init__(self, folder: Path = Path("weights"), extra: "Location | None" = None, title: str = "a.txt"):
        pass


def test_a_method_names_its_files():
    def files(name, **params):
        return mlcbench.make_method(f"{__name__}:{name}", **params).locations()

    assert files("Counter", tokens={"vectors": "learned"}) == {}
    assert files("Counter", lexicon="words", tokens__vectors="v") == {
        "lexicon": "words",
        "tokens__vectors": "v",
    }
    assert files("Reader", extra="more") == {"folder": "weights", "extra": "more"}


def test_a_fit_needs_no_dense_labels():
    rows = np.arange(100_000)
    labels = Labels.from_cells(rows, rows, len(rows), LabelSpace.numbered(500_000))
    assert Counter().fit(np.ones((len(rows), 1)), labels).support_.sum() == len(rows)
    with pytest.raises(mlcbench.Declined, match="500,000 labels"):
        _ = Training(rows, labels).Y


def test_a_fit_imports_only_the_steps_that_it_uses():
    code = """
import sys, mlcbench
mlcbench.make_method("llsf").fit(["a b", "b c", "c"], [[1, 0], [1, 1], [0, 1]])
unused = ("mlcbench.evaluate", "mlcbench.preprocess.vectors", "mlcbench.preprocess.pca", "sklearn", "torch")
sys.exit(", ".join(name for name in sys.modules if name.startswith(unused)) or None)"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_one_view_alone_is_prepared_only_for_a_method_that_can_score_it():
    X, Y = sample("views")
    method = Counter()
    method.takes = ("views",)
    method.fit(X, Y)
    with pytest.raises(mlcbench.InputError, match="expecting image"):
        method.transformed({"text": X["text"]})
    method.scores_views_alone = True
    assert np.array_equal(method.transformed({"text": X["text"]})["text"], method.transformed(X)["text"])
    with pytest.raises(mlcbench.InputError, match="text: 12 features"):
        method.transformed({"text": X["image"]})
