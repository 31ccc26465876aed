from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlcbench.preprocess import words
from mlcbench.preprocess.tfidf import count_words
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


def test_counting_past_32_bit_keys():
    ids = np.random.default_rng(0).integers(2**20 - 3, 2**20, 20_000).astype(np.int32)
    counts = count_words(ids, np.arange(0, 20_001, 4), 2**20)[-1]
    assert dict(zip(counts.indices, counts.data, strict=True)) == Counter(ids[-4:])
