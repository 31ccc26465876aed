"""Numbers and dates as people write them: 1,5 and 1.234,5 and 12 % and 31.12.2024."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlcbench.data.readers.layout import FLAGS, days_since_1970, folded
from mlcbench.data.readers.table.cells import Cells, Table, distinct, is_list, is_text, strings
from mlcbench.errors import InputError

# As spreadsheets in other languages write them.
_MORE_FLAGS = "nein/ja falsch/wahr non/oui faux/vrai falso/verdadero falso/vero no/sí no/sì não/sim 否/是"
FLAG_WORDS = {
    word: float(value)
    for pair in (*FLAGS, *(words.split("/") for words in _MORE_FLAGS.split()))
    for value, word in enumerate(pair)
}
MISSING = r"(?i)^(|\?|-+|–|—|\.|n/?a|n\.a\.|nan|nat|<na>|null|none|\\N|#[\w/]+[!?]?)$"
# Digits may be grouped as 1,234,567 or as 12,34,567.
_GRAMMAR = (
    r"^[+-]?((\d+|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?({group}\d\d)+{group}\d{{3}})"
    r"({mark}\d*)?|{mark}\d+)([eE][+-]?\d+)?$"
)
_WITH = {".": _GRAMMAR.format(mark=r"\.", group=","), ",": _GRAMMAR.format(mark=",", group=r"\.")}
_DECORATION = (
    (r"^'|^=\"|\"$|\s?\p{Sc}\s?|\s*%$", ""),
    (r"^(−|–)|^\((.*)\)$|^([\d.,]+)-$", r"-\2\3"),
    (r"(\d)[\pZ'’](\d\d\d)", r"\1\2"),
    (r"(\d)[\pZ'’](\d\d\d)", r"\1\2"),  # twice, since neighbouring groups share a digit
    (r"\pZ+$|^\pZ+", ""),
)
_DATE_SHAPE = re.compile(
    r"(?i)(\d{1,4}([-./ ])\s?(\d\d?|[a-z]{3,9})\2\s?\d{1,4}|[a-z]{3,9}\.? \d\d?,? \d{4})($|[ T,])"
)
_DAYS = (
    "%Y %m %d",
    "%d %m %Y",
    "%m %d %Y",
    "%d %m %y",
    "%m %d %y",
    "%d %b %Y",
    "%d %B %Y",
    "%d %b %y",
    "%b %d %Y",
    "%B %d %Y",
)
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def matches(cells: Cells, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def plain_numbers(cells: Cells) -> np.ndarray | None:
    """The column's values if it is typed as numbers, or every cell is written as a program would."""
    if is_list(cells):
        return None
    try:
        if is_text(cells):
            cells[:8].cast(pa.float64())  # Arrow would try every cell before it reports the first
        return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


@dataclass(eq=False)
class Written:
    """A column of text that may be numbers."""

    table: Table
    name: str

    @cached_property
    def trimmed(self) -> Cells:
        return strings(self.table.columns[self.name]).fill_null("")

    @cached_property
    def missing(self) -> np.ndarray:
        return matches(self.trimmed, MISSING)

    @cached_property
    def unitless(self) -> Cells:
        """Without a unit that every value carries, as in 12 kg."""
        first = self.trimmed[int(self.missing.argmin())].as_py()
        unit = re.fullmatch(r"[-+\d.,]*\d(\s(?:[^\W\d]|[°/]){1,6})", first[:60])
        if unit and (matches(self.trimmed, f"{unit[1]}$") | self.missing).all():
            return pc.replace_substring(self.trimmed, unit[1], "")
        return self.trimmed

    @cached_property
    def bare(self) -> Cells:
        """Without currency and per cent signs, and without spaces between groups of digits."""
        cells = self.unitless
        if (~self.missing & matches(cells, r"[^-+.,\deE]|-$")).any():
            cells = pc.replace_substring_regex(cells, r"[²³¹⁰-₉]", "^")  # else 10³ would become 103
            cells = pc.utf8_normalize(cells, "NFKC")
            for pattern, replacement in _DECORATION:
                cells = pc.replace_substring_regex(cells, pattern, replacement)
        return cells

    @cached_property
    def fits(self) -> dict[str, np.ndarray]:
        """For each decimal mark, the cells that are numbers under it."""
        return {mark: matches(self.bare, pattern) for mark, pattern in _WITH.items()}

    @cached_property
    def marks(self) -> list[str]:
        """The decimal marks under which the most cells are numbers."""
        counts = {mark: np.count_nonzero(fits) for mark, fits in self.fits.items()}
        return [mark for mark in counts if counts[mark] == max(counts.values())]

    def is_flag(self) -> bool:
        """Whether it says only no and yes. Letters from two pairs, such as N and T, are categories."""
        if pc.count_distinct(self.trimmed).as_py() > 50:
            return False
        words = {folded(word) for word in distinct(self.trimmed.filter(~self.missing))[0]}
        return bool(words) and words <= FLAG_WORDS.keys() and not (words & {"n", "y"} and words & {"f", "t"})

    def is_numeric(self) -> bool:
        """Whether it is meant as numbers. Codes such as 007 are not; numbers with a typing error are."""
        half = np.count_nonzero(~self.missing) / 2
        if np.count_nonzero(matches(self.unitless, r"^\PL*\p{Nd}\PL*([eE][+-]?\d+)?$")) <= half:
            return bool(self.missing.all())
        return bool(np.count_nonzero(self.fits["."] | self.fits[","]) > half) and not is_padded(self.trimmed)

    def numbers(self, decimal: str | None, hint: str = "") -> np.ndarray:
        """`decimal` is the file's mark, which decides where this column could have either."""
        if self.is_flag():
            return flags(self.trimmed)
        mark = decimal if decimal in self.marks else self.marks[0]
        if (wrong := ~(self.fits[mark] | self.missing)).any():
            raise self.table.error(self.name, wrong.argmax(), f"is not a number{hint}")
        if (
            not decimal
            and len(self.marks) > 1
            and (marked := matches(self.bare, "[.,]") & ~self.missing).any()
        ):
            cause = 'may have a decimal mark or a thousands mark; set `decimal` to "." or ","'
            raise self.table.error(self.name, marked.argmax(), cause)
        cells = pc.replace_substring(self.bare, "," if mark == "." else ".", "")
        cells = pc.utf8_ltrim(pc.replace_substring(cells, ",", "."), "+")
        per_cent = matches(self.trimmed, "[%％]$")
        values = pc.if_else(self.missing, None, cells).cast(pa.float64()).to_numpy(zero_copy_only=False)
        return np.where(per_cent, values / 100, values)


def flags(cells: Cells) -> np.ndarray:
    """1 for yes, 0 for no, and NaN for anything else."""
    words, places = distinct(cells)
    return np.array([FLAG_WORDS.get(folded(word), np.nan) for word in words])[places]


def is_padded(cells: Cells) -> bool:
    """Whether any whole number has a leading zero, which only a code keeps."""
    return bool(
        pc.starts_with(cells, "0").true_count and pc.match_substring_regex(cells, r"^0\d+$").true_count
    )


def decimal_mark(columns: list[Written], otherwise: str | None) -> str | None:
    """The mark that the columns agree on, or `otherwise` if each could have either."""
    shown = {column.marks[0] for column in columns if len(column.marks) == 1}
    return None if len(shown) > 1 else next(iter(shown), otherwise)


def is_date(cells: Cells) -> bool:
    if not is_text(cells):
        return False
    words = strings(cells[:1000])
    filled = words.drop_null().filter(~matches(words.drop_null(), MISSING)).to_pylist()
    dated = [word for word in filled if len(word) < 40 and _DATE_SHAPE.match(word)]
    return len(dated) * 2 > len(filled) and (_iso(dated[0]) is not None or bool(_formats(dated[0])))


def dates(table: Table, name: str, date_format: str | None, seen: dict[str, Any]) -> np.ndarray:
    """Days since 1970, from ISO dates or from the one other format that fits the whole column.

    `seen` keeps the format that training showed, for a later file whose few dates fit two.
    """
    words, places = distinct(table.columns[name])
    missing = matches(pa.array(words, pa.large_string()), MISSING)
    days: Any = np.array(
        [None if absent else _iso(word) for word, absent in zip(words, missing, strict=True)], float
    )
    others = np.flatnonzero(np.isnan(days) & ~missing)
    if not others.size:
        return days[places]
    first = words[others[0]]
    formats = [date_format] if date_format else _formats(first)
    texts = [words[other] if date_format else _spaced(words[other]) for other in others]
    readings = {form: np.array([_parsed(text, form) for text in texts], float) for form in formats}
    fitting = [form for form in formats if not np.isnan(readings[form]).any()]
    if not fitting:
        failed = max((np.isnan(reading).argmax() for reading in readings.values()), default=0)
        cause = "is not a date like the others; set `date_format`, or list the column under `ignore`"
        raise table.error(name, (places == others[failed]).argmax(), cause)
    if seen.get("dates") in fitting:
        fitting = [seen["dates"]]
    differing = np.ptp([readings[form] for form in fitting], axis=0) > 0
    if differing.any() and not re.match(r"\d+\.", first):  # with dots, the day always comes first
        cause = 'may give the day or the month first; set `date_format`, such as "%d/%m/%Y"'
        raise table.error(name, (places == others[differing.argmax()]).argmax(), cause)
    if len(fitting) == 1:
        seen.setdefault("dates", fitting[0])
    days[others] = readings[fitting[0]]
    return days[places]


def _iso(word: str) -> float | None:
    with suppress(ValueError):
        return days_since_1970(datetime.fromisoformat(word))
    return None


def _formats(word: str) -> list[str]:
    return [
        day + time for day, time in product(_DAYS, _TIMES) if _parsed(_spaced(word), day + time) is not None
    ]


def _spaced(word: str) -> str:
    return re.sub(r"[-./,\s]+", " ", word)


def _parsed(text: str, form: str) -> float | None:
    with suppress(ValueError, re.error):
        return days_since_1970(datetime.strptime(text, form))
    return None


def check_decimal(decimal: object) -> None:
    if decimal not in (None, ".", ","):
        raise InputError(f'`decimal` must be "." or ",", not {decimal!r}')
