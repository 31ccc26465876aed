import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from mlcbench.preprocess import words
from mlcbench.preprocess.tfidf import Tfidf


@pytest.mark.parametrize("least", [1, 2])
def test_tfidf_equals_scikit_learns(monkeypatch, least):
    monkeypatch.setattr(words, "BLOCK_CHARACTERS", 200)
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in rng.zipf(1.5, rng.integers(0, 30))) for _ in range(60)]
    ours, peer = Tfidf(least), TfidfVectorizer(sublinear_tf=True, min_df=least).fit(texts[:40])
    training = ours.fit_transform(texts[:40])
    assert ours.columns_.keys() == peer.vocabulary_.keys()
    expected = peer.transform(texts).toarray()[:, [peer.vocabulary_[word] for word in ours.columns_]]
    np.testing.assert_allclose(training.toarray(), expected[:40])
    np.testing.assert_allclose(ours.transform(texts).toarray(), expected)


def test_tfidf_without_words_or_texts():
    tfidf = Tfidf()
    assert tfidf.fit_transform(["", "?!"]).toarray().tolist() == [[0], [0]]
    assert tfidf.transform([]).shape == (0, 1)
    assert list(Tfidf(max_words=1).fit(["a b", "b"]).columns_) == ["b"]
