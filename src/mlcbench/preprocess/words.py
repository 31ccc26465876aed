"""Splitting text into numbered words, in any script."""

import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

UNSEEN, _LINE_END = -1, -2
BLOCK_CHARACTERS = 2**23
_NEWLINE = pa.scalar("\n", pa.large_string())

# Marks and joiners belong to a word, as Hindi and Persian need; so do the endings of C++ and C#.
_WORD = regex.compile(
    r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]*(?:\+\+|#(?![\p{L}\p{N}]))?|\n|\p{Extended_Pictographic}"
)
# A run of characters from the scripts that put no spaces between words.
_SPACELESS = regex.compile(
    r"(?:([\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]\p{M}*))+"
)


def words_of(text: str, pairs: bool = False) -> list[str]:
    """Case-folded words and emoji. In Chinese and the like each character is a word, and with `pairs` so
    is each two adjacent characters."""
    return [word for word in _words_and_line_ends(text, pairs) if word != "\n"]


def fold(text: str) -> str:
    """The text with case and compatibility forms, such as ligatures, taken out."""
    return unicodedata.normalize("NFKC", text).casefold()


def number_words(
    texts: list[str], numbers: dict[str, int], grow: bool = False, pairs: bool = False
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each block of texts, the numbers of their `words_of` and the offset at which each text starts.

    A word that `numbers` lacks is added to it if `grow`, and is UNSEEN otherwise.
    """
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts))) // BLOCK_CHARACTERS
    cuts = [0, *(np.flatnonzero(np.diff(ends)) + 1).tolist(), len(texts)]
    for start, stop in pairwise(cuts):
        yield _number_block(texts[start:stop], numbers, grow, pairs)


def most_frequent(counts: np.ndarray, least: int, most: int) -> np.ndarray:
    """A vocabulary: the numbers of up to `most` terms with a count of `least` or more, commonest first."""
    return np.argsort(-counts, kind="stable")[: min(most, int(np.count_nonzero(counts >= least)))]


def renumbered(numbers: dict[str, int], kept: np.ndarray) -> tuple[dict[str, int], np.ndarray]:
    """The kept words by their place in `kept`, and that place for each old number, or else UNSEEN."""
    words, places = list(numbers), np.full(len(numbers), UNSEEN, np.int32)
    places[kept] = np.arange(len(kept))
    return {words[number]: place for place, number in enumerate(kept.tolist())}, places


def _number_block(
    texts: list[str], numbers: dict[str, int], grow: bool, pairs: bool
) -> tuple[np.ndarray, np.ndarray]:
    # Arrow cuts at white space and finds the distinct pieces, so that the pattern reads each only once.
    encoded = pa.array([text.encode("utf-8", "replace") for text in texts], pa.large_binary())
    cut = pc.ascii_split_whitespace(pc.ascii_lower(encoded.view(pa.large_string())))
    pieces = cut.values.dictionary_encode()
    lines = pc.binary_join(
        pa.LargeListArray.from_arrays([0, len(pieces.dictionary)], pieces.dictionary), _NEWLINE
    )
    words = _words_and_line_ends(lines[0].as_py() + "\n", pairs)
    if grow:
        found = [_LINE_END if word == "\n" else numbers.setdefault(word, len(numbers)) for word in words]
    else:
        found = [_LINE_END if word == "\n" else numbers.get(word, UNSEEN) for word in words]
    marked = np.array(found, np.int32)
    line_ends = np.flatnonzero(marked == _LINE_END)
    bounds = np.concatenate([[0], line_ends - np.arange(len(line_ends))])
    words_by_piece = pa.LargeListArray.from_arrays(bounds, marked[marked != _LINE_END])
    spelled = words_by_piece.take(pieces.indices)
    return spelled.values.to_numpy(), spelled.offsets.to_numpy()[cut.offsets.to_numpy()]


def _words_and_line_ends(text: str, pairs: bool) -> list[str]:
    def spaced(run: regex.Match[str]) -> str:
        characters = run.captures(1)
        joined = map(str.__add__, characters, characters[1:]) if pairs else ()
        return " ".join(["", *characters, *joined, ""])

    text = fold(text)
    return _WORD.findall(text if text.isascii() else _SPACELESS.sub(spaced, text))
