"""auto at many labels, on small data with the limits lowered."""

import numpy as np
import pytest
from scipy import sparse

import mlcbench
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.data.predictions import TopK
from mlcbench.methods.auto import auto
from mlcbench.methods.auto.candidates import Names
from mlcbench.methods.auto.stack import Stack
from mlcbench.methods.output import shortlists
from mlcbench.numerics.sparse_search import listed_products, strongest
from tests.tiny_models import word_table

ROWS, TRAINED, LABELS = 700, 600, 120


@pytest.fixture(autouse=True)
def few_labels_are_many(monkeypatch):
    monkeypatch.setattr(auto, "RANKED_LABELS", 100)
    monkeypatch.setattr(auto, "RANKED_CELLS", 0)


def words(rng, count):
    return ["".join(rng.choice(list("abcdefghijklmnop"), 7)) for _ in range(count)]


def rows_of(kind):
    """Two labels a row. The last label has no row."""
    rng = np.random.default_rng(0)
    own, names, noise = rng.integers(LABELS - 1, size=(ROWS, 2)), words(rng, LABELS), words(rng, 300)
    labels = Labels.from_cells(np.arange(ROWS).repeat(2), own.ravel(), ROWS, LabelSpace(names))
    texts = [" ".join([*(names[label] + "s" for label in row), *rng.choice(noise, 12)]) for row in own]
    table = labels.positives @ rng.normal(size=(LABELS, 60)) + rng.normal(size=(ROWS, 60)) / 2
    counts = sparse.hstack([labels.positives, sparse.random(ROWS, 400, 0.01, random_state=0)], "csr")
    X = {"text": texts, "dense": table, "sparse": counts, "mixed": {"text": texts, "table": table}}[kind]
    parts = slice(TRAINED), slice(TRAINED, None)
    cut = [{name: X[name][part] for name in X} if kind == "mixed" else X[part] for part in parts]
    return cut[0], labels[parts[0]], cut[1], labels[parts[1]]


@pytest.mark.parametrize("kind", ["text", "dense", "sparse", "mixed"])
def test_it_learns_and_every_form_of_output_agrees(kind, tmp_path):
    X, labels, new, truth = rows_of(kind)
    model = mlcbench.make_method("auto").fit(X, labels)
    scores, chosen = model.predict_proba(new), model.predict(new)
    assert model.finds_best_labels
    assert mlcbench.score(truth, scores, chosen, ["micro_f1"])["micro_f1"] > 0.7
    assert scores.sum() == pytest.approx(truth.positives.nnz, rel=0.25)
    assert not scores[:, -1].any()
    assert np.array_equal(model.top_k(new, 70)[0], TopK.of(scores, 70).labels)
    assert np.array_equal(shortlists(model, model.transformed(new), LABELS).decisions(), chosen)
    if kind != "mixed":
        assert np.allclose(model.predict_proba(new[3:4]), scores[3:4])
    if kind in ("dense", "sparse"):
        assert model.predict(new[:0]).shape == (0, LABELS)
    mlcbench.save_model(model, tmp_path / "model")
    saved = mlcbench.load_model(tmp_path / "model")
    assert saved.holds_training_rows
    assert np.array_equal(saved.predict_proba(new), scores)


def test_fewer_labels_are_all_scored():
    X, labels, *_ = rows_of("dense")
    assert isinstance(mlcbench.make_method("auto").fit(X[:40], labels[:40, :3]).stack_, Stack)


def test_labels_that_only_test_rows_have_change_nothing():
    X, labels, new, _ = rows_of("text")
    whole, seen = (mlcbench.make_method("auto").fit(X, part) for part in (labels, labels[:, :-1]))
    assert np.allclose(whole.predict_proba(new)[:, :-1], seen.predict_proba(new))


def test_embeddings_are_a_source(tmp_path):
    X, labels, new, truth = rows_of("dense")
    texts = [f"r{row}" for row in range(ROWS)]  # the words tell nothing
    folder = word_table(tmp_path, texts, np.vstack([X, new]))
    model = mlcbench.make_method("auto", embeddings=folder).fit(texts[:TRAINED], labels)
    assert mlcbench.score(truth, model.predict_proba(texts[TRAINED:]), metrics=["p@1"])["p@1"] > 0.8


def test_unknown_labels_are_not_taken_as_negative():
    X, labels, new, truth = rows_of("sparse")
    Y = np.where(np.random.default_rng(1).random(labels.shape) < 0.5, -1, labels.dense())
    masked, plain = (mlcbench.make_method("auto").fit(X, y).predict_proba(new) for y in (Y, Y > 0))
    assert masked[truth.dense() > 0].mean() > 1.3 * plain[truth.dense() > 0].mean()


@pytest.mark.parametrize("params", [{"time_budget": 1e-9}, {"time_budget": 600, "resample": "mlsmote"}])
def test_a_time_budget_and_a_resampler(params):
    X, labels, new, _ = rows_of("dense")
    model = mlcbench.make_method("auto", **params).fit(X, labels)
    assert model.rows_used_ > TRAINED if "resample" in params else model.rows_used_ == auto.FIRST_SAMPLE
    assert np.isfinite(model.predict_proba(new)).all()


@pytest.mark.parametrize("texts", [["word"], ["", "", ""], ["a b", "", "c"]])
@pytest.mark.parametrize("value", [0, 1])
def test_data_without_a_signal(texts, value):
    model = mlcbench.make_method("auto").fit(texts, np.full((len(texts), LABELS), value))
    assert np.isfinite(model.predict_proba(["", "word b"])).all()


def test_names_match_across_accents_and_endings():
    names = Names(["Mathématique", "Biologie", "Biology"])
    names.fit([f"text {number}" for number in range(99)], sparse.csr_matrix([[1, 1, 0]] * 99))
    best = names.propose(["applied mathematics", "biology", "nothing"]).best
    assert best.labels[:2, 0].tolist() == [0, 1]  # the third label has no row
    assert not best.scores[2].any()


def test_sparse_search_agrees_with_dense_arithmetic():
    rng = np.random.default_rng(0)
    X, Z = (rng.normal(size=(rows, 30)) * (rng.random((rows, 30)) < 0.3) for rows in (8, 20))
    listed = rng.integers(20, size=(8, 5))
    products = listed_products(sparse.csr_matrix(X), sparse.csr_matrix(Z), listed)
    assert np.allclose(products, np.take_along_axis(X @ Z.T, listed, axis=1), atol=1e-5)
    third = np.sort(np.abs(X), axis=1)[:, [-3]]
    assert np.array_equal(strongest(sparse.csr_matrix(X), 3).toarray(), X * (np.abs(X) >= third))
