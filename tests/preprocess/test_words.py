from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from mlcbench.preprocess import words
from mlcbench.preprocess.tfidf import Tfidf, count_words
from mlcbench.preprocess.words import UNSEEN, number_words, words_of

TEXTS = st.lists(st.text("aAbİ1+# \n\t.中文ि्न😀\u3000\ud800") | st.text(), max_size=8)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C++, C# and C.", ["c++", "c#", "and", "c"]),
        ("हिन्दी भाषा।", ["हिन्दी", "भाषा"]),
        ("用GPU做分类。", ["用", "gpu", "做", "分", "类"]),
        ("Straße ＡＢＣ cafe\u0301", ["strasse", "abc", "café"]),
        ("money-fx\nfree_trade😀", ["money", "fx", "free", "trade", "😀"]),
    ],
)
def test_words(text, expected):
    assert words_of(text) == expected


def test_pairs_stay_within_a_run_of_characters():
    assert words_of("多标签，分类", pairs=True) == ["多", "标", "签", "多标", "标签", "分", "类", "分类"]


@given(TEXTS, st.booleans())
def test_numbering_agrees_with_splitting_each_text(texts, pairs):
    numbers, found = {}, []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(words, "BLOCK_CHARACTERS", 20)
        for ids, offsets in number_words(texts, numbers, grow=True, pairs=pairs):
            found += [[list(numbers)[i] for i in ids[a:b]] for a, b in pairwise(offsets)]
    assert found == [words_of(text, pairs) for text in texts]


def test_a_fixed_vocabulary_does_not_grow():
    numbers = {"b": 7}
    ((ids, offsets),) = number_words(["a b", "", "B!"], numbers)
    assert (ids.tolist(), offsets.tolist(), numbers) == ([UNSEEN, 7, 7], [0, 2, 2, 3], {"b": 7})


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


def test_counting_past_32_bit_keys():
    ids = np.random.default_rng(0).integers(2**20 - 3, 2**20, 20_000).astype(np.int32)
    counts = count_words(ids, np.arange(0, 20_001, 4), 2**20)[-1]
    assert dict(zip(counts.indices, counts.data, strict=True)) == Counter(ids[-4:])
