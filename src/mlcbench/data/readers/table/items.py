"""The items of a column of lists, each with its row."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from mlcbench.data.readers.table.cells import Column, distinct
from mlcbench.data.readers.table.numerals import matches
from mlcbench.errors import InputError

SCALAR = r"(?i:[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|true|false|nan|none|null)"
SAMPLE_WORDS = 1000


@dataclass(frozen=True)
class Items:
    """Item i of the column lies in row `rows[i]`, and is `words[codes[i]]`. `?` stands for unknown labels."""

    column: Column
    rows: np.ndarray
    codes: np.ndarray
    words: pa.Array
    separators: tuple[str, ...] = ()  # those at which the cells were split

    def expanded(self, lists: pa.Array) -> "Items":
        """With each word replaced by its list of words. Empty ones go."""
        words, codes = distinct(lists.flatten())
        # Arrow's own `take` of lists costs 7% of reading a table of text and tags.
        cells = np.ones(len(codes), bool), codes, np.asarray(lists.offsets)
        chosen = sparse.csr_matrix(cells, (len(lists), len(words) + 1))[self.codes]
        rows = np.repeat(self.rows, np.diff(chosen.indptr))
        return replace(self, rows=rows, codes=chosen.indices, words=words).without(r"^$")

    def without(self, pattern: str) -> "Items":
        """Less the items that match this regular expression."""
        dropped = matches(self.words, pattern)
        if not dropped.any():
            return self
        kept, renumbered = ~dropped[self.codes], np.cumsum(~dropped, dtype=np.int32) - 1
        return replace(
            self, rows=self.rows[kept], codes=renumbered[self.codes[kept]], words=self.words.filter(~dropped)
        )

    def split(self, mark: str) -> "Items":
        """With each item cut at this mark."""
        split = self.expanded(pc.split_pattern(self.words, mark))
        return replace(split, separators=(*self.separators, mark))

    def error(self, word: int | np.integer, cause: str) -> InputError:
        """An error at the first cell that holds the word of this number."""
        return self.column.error(self.rows[(self.codes == word).argmax()], cause)
