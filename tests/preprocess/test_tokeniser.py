import gzip

import numpy as np
import pytest

import mlcbench
from mlcbench.data.readers.synthetic_text import CUES
from mlcbench.errors import InputError
from mlcbench.preprocess.tokeniser import Tokeniser

TEXTS = ["oil oil gas 石油", "gas oil once", "", "石油 coal coal"]
VECTORS = {"Oil": [1, 2, 3], "oil": [9, 9, 9], "absent": [0, 0, 0], "石": [-1, 0.5, 10]}
GLOVE = "".join(f"{word} {' '.join(map(str, row))} \n" for word, row in VECTORS.items()).encode()


def binary(end):
    return b"4 3\n" + b"".join(
        f"{word} ".encode() + np.float32(row).tobytes() + end for word, row in VECTORS.items()
    )


def spelled(tokens):
    return [" ".join(tokens.vocabulary[i] for i in tokens[[row]].ids) for row in range(len(tokens))]


def test_the_vocabulary_comes_from_the_capped_training_texts():
    tokeniser = Tokeniser(max_tokens=3, dimensions=4)
    assert spelled(tokeniser.fit_transform(TEXTS)) == [
        "oil oil gas",
        "gas oil <rare>",
        "",
        "<rare> <rare> <rare>",
    ]
    assert spelled(tokeniser.transform(["new new GAS oil", "<padding>"])) == ["<rare> <rare> gas", "<rare>"]
    assert tokeniser.vocabulary_ == ["<padding>", "<rare>", "oil", "gas"]
    assert not tokeniser.vectors_[0].any()


@pytest.mark.parametrize("texts", [[""], ["one"], ["same same"] * 3])
def test_hardly_any_text_still_gives_vectors(texts):
    vectors = Tokeniser(dimensions=5).fit_transform(texts).vectors
    assert (vectors.shape[1], vectors.dtype) == (5, np.float32)
    assert np.isfinite(vectors).all()


def test_learned_vectors_join_words_of_one_topic():
    texts = mlcbench.load("synthetic_text").X
    tokeniser = Tokeniser(dimensions=8).fit(texts)
    np.testing.assert_array_equal(Tokeniser(dimensions=8).fit(texts).vectors_, tokeniser.vectors_)
    cues = [word for words in CUES.values() for word in words.split()[:4]]
    vectors = tokeniser.vectors_[[tokeniser.ids_[word] for word in cues]]
    nearest = (vectors @ vectors.T - 100 * np.eye(len(cues))).argmax(axis=1)
    assert (nearest // 4 == np.arange(len(cues)) // 4).all()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE),
        ("word2vec.vec.gz", gzip.compress(b"4 3\n" + GLOVE, mtime=0)),
        ("word2vec.bin", binary(b"\n")),
        ("packed.bin", binary(b"")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_vector_files(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    tokeniser = Tokeniser(vectors=str(tmp_path / name)).fit(TEXTS)
    oil, stone, gas = tokeniser.vectors_[[tokeniser.ids_[word] for word in ("oil", "石", "gas")]]
    assert (oil.tolist(), stone.tolist()) == (VECTORS["Oil"], VECTORS["石"])
    assert gas.all()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        (b"", "line 1: not the start"),
        (b"other 1 2\n", "none of the training texts' words"),
        (b"other 1 2\noil 1\n", "line 2: expected a word and 2 finite numbers"),
        (b"oil 1 nan\n", "line 1: expected"),
    ],
)
def test_a_bad_vector_file_is_an_error_not_a_fallback(tmp_path, content, message):
    if content is not None:
        (tmp_path / "v.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        Tokeniser(vectors=str(tmp_path / "v.txt")).fit(TEXTS)


def test_a_bad_setting_is_named():
    with pytest.raises(InputError, match="max_tokens must be"):
        Tokeniser(max_tokens=0)
