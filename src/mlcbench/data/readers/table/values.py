"""A column's cells as numbers, dates or category codes. A cell that does not fit stops the reading."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlcbench.data.readers.layout import folded
from mlcbench.data.readers.table.cells import Column, spelling_key
from mlcbench.data.readers.table.labels import FLAG_WORDS, MOST_FLAG_WORDS, row_flags
from mlcbench.data.readers.table.numerals import DAY_FORMATS, MISSING, days, matches


def is_flag(column: Column) -> bool:
    """Whether it says only no and yes. Letters from two pairs, such as N and T, are categories."""
    if any(len(part.words) > MOST_FLAG_WORDS for part in (column.head, column)):
        return False
    words = set(map(folded, column.words.filter(~column.numerals.missing).to_pylist()))
    return bool(words) and words <= FLAG_WORDS.keys() and not (words & {"n", "y"} and words & {"f", "t"})


def flags(column: Column) -> np.ndarray:
    """1 for yes, 0 for no, and NaN for anything else."""
    marks = row_flags(column)
    return np.where((marks == 0) | (marks == 1), marks, np.nan)


def codes(column: Column, categories: list[str]) -> np.ndarray:
    """NaN where a cell is empty or holds a category that training never saw."""
    exact = {value: code for code, value in enumerate(categories)}
    alike = {spelling_key(value): code for value, code in exact.items()}
    found = [exact.get(word, alike.get(spelling_key(word), np.nan)) for word in column.words.to_pylist()]
    return np.array(found, np.float32)[column.codes]


def numbers(
    column: Column, decimal: str | None, unit: str | None = None, hint: str = ""
) -> pa.ChunkedArray | np.ndarray:
    """`decimal` decides where the cells could have either mark. Only `unit` may occur, or any one if None."""
    if column.plain is not None and not (decimal == "," and column.is_text):
        if pc.any(infinite := pc.is_inf(column.plain)).as_py():
            raise column.error(pc.index(infinite, True).as_py(), "is infinite; leave a missing value empty")
        return column.plain
    if is_flag(column):
        return flags(column)
    numerals = column.numerals
    for other in numerals.units:
        if other != (unit := other if unit is None else unit):
            cause = f"is in {other}, but the column's unit is {unit}"
            cause = (
                cause if unit else f"is in {other}, but training had no unit; convert it, and write it bare"
            )
            column.refuse(matches(numerals.texts, rf"(^|\PL){re.escape(other)}(\PL|$)"), cause)
    values = numerals.values(mark if (mark := decimal or ".") in numerals.marks else numerals.marks[0])
    column.refuse(~np.isfinite(values) & ~numerals.missing, f"is not a number{hint}")
    return values[column.codes]


def decimal_mark(
    columns: list[Column],
    delimiter: str | None,
    given: str | None,
    trained: str | None = None,
    seen: Sequence[str] = (),
) -> tuple[str | None, list[str]]:
    """The mark for numbers that could have either, and the marks that the columns prove.

    The `trained` mark holds, unless they prove one that was not `seen` in training.
    """
    texts = [column for column in columns if column.is_text]
    commas = any(matches(column.words, ",").any() for column in texts if column.plain is None)
    if not (commas or delimiter == ";" or "," in (given, trained)):
        return given or trained, []
    proved = {column.numerals.marks[0] for column in texts if len(column.numerals.marks) == 1}
    proved |= {"." for column in columns if delimiter and pa.types.is_floating(column.cells.type)}
    mark = given or (min(proved) if len(proved) == 1 and proved.isdisjoint(seen) else trained)
    for column in texts:
        if not mark and len(column.numerals.marks) > 1:
            cause = 'may have a decimal mark or a thousands mark; set `decimal` to "." or ","'
            column.refuse(matches(column.numerals.bare, "[.,]") & column.numerals.fits["."], cause)
    return mark, sorted(proved)


def date_formats(columns: list[Column], given: str | None, trained: Mapping[str, str]) -> dict[str, str]:
    """Each column's format: the one `given`, or as `trained` if that fits, or the only one that does."""
    fitting: dict[str, dict[str, Any]] = {
        column.name: {given: None} if given else _readings(column, trained.get(column.name))
        for column in columns
    }
    proved = {form for forms in fitting.values() if len(forms) == 1 for form in forms}
    formats = {}
    for column in columns:
        forms = [form for form in fitting[column.name] if form in proved] or list(fitting[column.name])
        if len(forms) > 1:
            differing = np.ptp([fitting[column.name][form] for form in forms], axis=0) > 0
            cause = 'may give the day or the month first; set `date_format`, such as "%d/%m/%Y"'
            is_dotted = matches(column.words, r"^\d+\.")  # which puts the day first
            column.refuse(differing & ~is_dotted, cause)
        formats[column.name] = forms[0]
    return formats


def _readings(column: Column, trained: str | None) -> dict[str, Any]:
    """The distinct dates under each format that fits them all."""
    words, first = column.words, trained or DAY_FORMATS[0]
    filled = ~matches(words, MISSING)
    readings = {first: days(words, first)}
    if np.isnan(readings[first][filled]).any():
        odd = words.filter(np.isnan(readings[first]) & filled)[:1]
        readings |= {form: days(words, form) for form in DAY_FORMATS if np.isfinite(days(odd, form)).all()}
    fitting = {form: reading for form, reading in readings.items() if not np.isnan(reading[filled]).any()}
    if not fitting:
        best = max(readings.values(), key=lambda reading: np.isfinite(reading).sum())
        cause = "is not a date like the others; set `date_format`, or list the column under `ignore`"
        column.refuse(np.isnan(best) & filled, cause)
    return fitting


def dates(column: Column, form: str) -> np.ndarray:
    """Days since 1970."""
    values, cause = days(column.words, form), f"is not a date like the others, in the format {form!r}"
    column.refuse(np.isnan(values) & ~column.numerals.missing, cause)
    return values[column.codes]
