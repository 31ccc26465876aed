"""Numbers and dates as people write them: 1,5 and 1.234,5 and 12 % and 31.12.2024."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlcbench.data.readers.layout import days_since_1970

ERROR_VALUE = r"#([^/]/[^/]|NV|[^\s!?]+[!?])"  # as spreadsheets show one: #N/A, #REF!
MISSING = r"(?i)^(|\?|-+|–|—|\.|n/?a|n\.a\.|nan|nat|<na>|null|none|\\N|" + ERROR_VALUE + ")$"
# Digits may be grouped as 1,234,567 or as 12,34,567.
_GRAMMAR = (
    r"^[+-]?((\d+|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?({group}\d\d)+{group}\d{{3}})"
    r"({mark}\d*)?|{mark}\d+)([eE][+-]?\d+)?$"
)
NUMBER_WITH = {".": _GRAMMAR.format(mark=r"\.", group=","), ",": _GRAMMAR.format(mark=",", group=r"\.")}
_DECORATION = (
    (r"^'|^=\"|\"$|\s?\p{Sc}\s?|\s*%$", ""),
    (r"^(−|–)|^\((.*)\)$|^([\d.,]+)-$", r"-\2\3"),
    *[(r"(\d)[\pZ'’](\d\d\d)", r"\1\2")] * 2,  # twice, since neighbouring groups share a digit
    (r"\pZ+$|^\pZ+", ""),
)
_UNIT = r"\d[\s\pZ](?P<unit>[\pL°/]+)$"
_LONGEST_UNIT = 6
_DATE = r"(?i)^(\d{1,4}[-./ ]\s?(\d\d?|[a-z]{3,9})[-./ ]\s?\d{1,4}|[a-z]{3,9}\.? \d\d?,? \d{4})($|[ T,])"
DATE_NAME = re.compile(
    r"(?i)(^|[\W_])(date|datum|datetime|timestamp|created|updated|when)([\W_]|$)|(?-i:Date)"
)
_SERIAL = r"^[3-5]\d{4}([.,]\d+)?$"  # as spreadsheets count the days from 1982 to 2064
_SERIAL_OF_1970 = 25_569
_ISO = r"^\d{4}-\d\d-\d\d([ T]\d\d(:\d\d(:\d\d(\.\d+)?)?)?%s)%s$"
DAY_FORMATS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%d %b %Y", "%d %b %y", "%b %d %Y")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Whether each text holds a match of the regular expression."""
    return np.asarray(pc.match_substring_regex(texts, pattern).fill_null(False))


@dataclass(eq=False)
class Numerals:
    """Trimmed `texts` that may be numbers."""

    texts: pa.Array

    @cached_property
    def missing(self) -> np.ndarray:
        """Whether each text marks a missing value."""
        return matches(self.texts, MISSING)

    @cached_property
    def is_decorated(self) -> bool:
        """Whether some have more than a plain number, such as a unit."""
        return bool((~self.missing & matches(self.texts, r"[^-+.,\deE]|-$")).any())

    @cached_property
    def units(self) -> list[str]:
        """The currency signs, or else the units as in 12 kg, in the order in which they occur."""
        for pattern in (r"(?P<unit>\p{Sc})", _UNIT) if self.is_decorated else ():
            found = pc.extract_regex(self.texts, pattern).flatten()[0].drop_null().unique().to_pylist()
            if units := [unit for unit in found if len(unit) <= _LONGEST_UNIT]:
                return units
        return []

    @cached_property
    def bare(self) -> pa.Array:
        """Without per cent signs, spaces between groups of digits, and a unit that all share."""
        texts = self.texts
        if self.is_decorated:
            texts = pc.utf8_trim_whitespace(pc.replace_substring(texts, (*self.units, " ")[0], " "))
            texts = pc.replace_substring_regex(texts, r"[²³¹⁰-₉]", "^")  # else 10³ would become 103
            texts = pc.utf8_normalize(texts, "NFKC")
            for pattern, replacement in _DECORATION:
                texts = pc.replace_substring_regex(texts, pattern, replacement)
        return texts

    @cached_property
    def fits(self) -> dict[str, np.ndarray]:
        """For each decimal mark, the texts that are numbers under it."""
        return {mark: matches(self.bare, pattern) for mark, pattern in NUMBER_WITH.items()}

    @property
    def marks(self) -> list[str]:
        """The decimal marks under which the most texts are numbers."""
        counts = {mark: np.count_nonzero(fits) for mark, fits in self.fits.items()}
        return [mark for mark in counts if counts[mark] == max(counts.values())]

    def values(self, mark: str) -> np.ndarray:
        """NaN for a text that is no number under this decimal mark."""
        texts = pc.replace_substring(self.bare, "," if mark == "." else ".", "")
        texts = pc.utf8_ltrim(pc.replace_substring(texts, ",", "."), "+")
        values = np.asarray(pc.if_else(self.fits[mark], texts, None).cast(pa.float64()))
        return np.where(matches(self.texts, "[%％]$"), values / 100, values) if self.is_decorated else values


def are_dates(name: str, texts: pa.Array) -> bool:
    """Whether most of the `texts` in the column of this `name` are dates."""
    texts = texts.filter(~matches(texts, MISSING))
    if len(texts) and DATE_NAME.search(name) and matches(texts, f"{_SERIAL}|{_DATE}").all():
        texts = pc.replace_substring_regex(texts, _SERIAL, "2000-01-01")
    if matches(texts, _DATE).sum() * 2 <= len(texts):
        return False
    if matches(texts, r"^\d+\.\d+\.\d\d?$").any() and not re.search("(?i)dat|day|time", name):
        is_version = re.search("(?i)ver|rel|build", name) or not matches(texts, r"^\d\d\.\d\d\.\d\d").all()
        if is_version:  # such as 3.11.12
            return False
    return any(np.isfinite(days(texts, form)).any() for form in DAY_FORMATS)


def days(texts: pa.Array, form: str) -> np.ndarray:
    """Days since 1970, from ISO dates, spreadsheets' day numbers and dates in `form`. Else NaN."""
    result = np.full(len(texts), np.nan)
    for zone, pattern in (None, _ISO % ("", "?")), ("UTC", _ISO % (r"(Z|[-+]\d\d(:?\d\d)?)", "")):
        with suppress(pa.ArrowInvalid):  # a day that no calendar has stays NaN
            iso = matches(texts, pattern)
            to_microseconds = pc.replace_substring_regex(texts.filter(iso), r"(\.\d{6})\d+", r"\1")
            result[iso] = _as_days(to_microseconds.cast(pa.timestamp("us", zone)))
    serials = matches(texts, _SERIAL) & (form in DAY_FORMATS)
    result[serials] = (
        np.asarray(pc.replace_substring(texts.filter(serials), ",", ".").cast(pa.float64())) - _SERIAL_OF_1970
    )
    if form not in DAY_FORMATS:  # Arrow's strptime knows fewer directives than Python's
        for place in np.flatnonzero(np.isnan(result)).tolist():
            with suppress(ValueError, re.error):
                result[place] = days_since_1970(datetime.strptime(texts[place].as_py(), form))
        return result
    late_day = "^" + re.sub("%.", r"\\w+", form.replace("%d", r"(29|30|31)\b"))
    for time in _TIMES:
        rest = np.flatnonzero(np.isnan(result))
        spaced = pc.replace_substring_regex(texts.take(rest), r"[-./,\s]+", " ")
        parsed = pc.strptime(spaced, form + time, "us", error_is_null=True)
        # Arrow takes 24 for the year 24, and 31 February for a day in March.
        day, year = np.asarray(pc.day(parsed)), np.asarray(pc.year(parsed))
        result[rest] = np.where(
            (year < 1000) | matches(spaced, late_day) & (day < 29), np.nan, _as_days(parsed)
        )
    return result


def _as_days(moments: pa.Array) -> np.ndarray:
    return np.asarray(moments.cast(pa.int64())) / 1e6 / 86_400
