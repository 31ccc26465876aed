"""What a section of the report is made of. All strings are plain text; each output format escapes them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from matplotlib.figure import Figure as Canvas


@dataclass(frozen=True)
class Cell:
    """A number, with its spread over folds and whether it is the best of its row or column."""

    value: float
    spread: float | None = None
    best: bool = False
    digits: int = 3
    note: str = ""  # a caveat, shown beside the number
    interval: tuple[float, float] | None = None
    notation: str = "f"  # "g" counts significant digits, not decimals
    mark: str = ""  # a sign of significance, which the caption explains


class Badge(str):
    """A verdict or a status. The page colours it; elsewhere it is plain text."""


Entry: TypeAlias = Cell | str | int | float | None
Row: TypeAlias = Sequence[Entry]


@dataclass(frozen=True)
class Table:
    """A table of the page. One without rows is left out."""

    name: str  # the file name under tables/, without a suffix
    caption: str
    columns: Sequence[str]
    rows: Sequence[Row]
    folded: bool = False  # closed at first in the page
    title: str = ""  # what a closed table is called; by default, its caption
    shown_rows: int = 300  # more rows than this go to the CSV file only
    decimals: int | None = None  # for bare floats, which are much cheaper than a Cell each

    @classmethod
    def of(
        cls,
        name: str,
        caption: str,
        rows: Sequence[Mapping[str, Entry]],
        folded: bool = False,
        title: str = "",
    ) -> "Table":
        """From rows that name their columns. A column that is empty in every row is left out."""
        columns = list(rows[0]) if rows else []
        table = cls(name, caption, columns, [list(row.values()) for row in rows], folded, title)
        return table.without_empty_columns()

    def shown(self) -> Sequence[Row]:
        """The rows that a reader sees."""
        rows, digits = self.rows[: self.shown_rows], self.decimals
        if digits is None:
            return rows
        return [[Cell(e, digits=digits) if isinstance(e, float) else e for e in row] for row in rows]

    def without_empty_columns(self) -> "Table":
        """A copy with only the columns that some row fills."""
        kept = [i for i in range(len(self.columns)) if any(row[i] not in (None, "") for row in self.rows)]
        rows = [[row[i] for i in kept] for row in self.rows]
        return replace(self, columns=[self.columns[i] for i in kept], rows=rows)


@dataclass(frozen=True)
class Figure:
    """A figure of the page."""

    name: str  # the file name under figures/, without a suffix
    caption: str
    draw: Callable[[Canvas], None]  # draws on an empty matplotlib figure
    size: tuple[float, float] = (7.0, 3.5)  # inches
    folded: bool = False


@dataclass(frozen=True)
class Note:
    """A paragraph of the page."""

    text: str
    warning: bool = False


Block: TypeAlias = Table | Figure | Note


def quotes_rows(block: Block) -> bool:
    """Whether it shows what rows of the data hold. It goes by the file's name, as `make reference` does."""
    return not isinstance(block, Note) and block.name.startswith(("quoted_", "word_attention_"))


@dataclass(frozen=True)
class Section:
    """A heading of the page and what stands under it. One with nothing to show is left out."""

    title: str
    blocks: Sequence[Block]
