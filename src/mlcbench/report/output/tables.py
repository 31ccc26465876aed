"""A table as CSV, Markdown and plain text. Names and labels stay text in each."""

import csv
import io
import re
from collections.abc import Callable
from functools import cache
from math import isfinite

from mlcbench.data.spreadsheets import as_text
from mlcbench.report.blocks import Cell, Entry, Table

CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")
LONG_TEXT = 45  # characters, beyond which a column wraps


def cell_parts(entry: Entry) -> tuple[str, str]:
    """An entry as text: the figure itself, then its spread, interval or caveat."""
    if not isinstance(entry, Cell):
        return _plain(entry), ""
    number = f"z,.{entry.digits}{entry.notation}"
    rest = [f"± {entry.spread:{number}}"] if entry.spread is not None else []
    if entry.interval:
        rest.append(f"[{entry.interval[0]:{number}}, {entry.interval[1]:{number}}]")
    if entry.note:
        rest.append(f"({entry.note})")
    if entry.mark:
        rest.append(entry.mark)
    return f"{entry.value:{number}}", " ".join(rest)


def one_line(text: str) -> str:
    """Without line breaks, and without the control characters that a terminal or TeX would act on."""
    return " ".join(CONTROLS.sub(" ", text).split())


def _plain(entry: str | int | float | None) -> str:
    if entry is None or isinstance(entry, str):
        return "–" if entry is None else one_line(entry)
    if not isfinite(entry):
        return "∞" if entry > 0 else "–"
    return f"{entry:,.0f}" if isinstance(entry, int) or abs(entry) >= 1000 else f"{entry:.4g}"


def numeric_columns(table: Table) -> list[bool]:
    """Whether each column holds a number, and so is set to the right."""
    return [any(not isinstance(row[i], str | None) for row in table.rows) for i in range(len(table.columns))]


def shown_caption(table: Table) -> str:
    """The caption, which says so when rows are cut."""
    cut = f" The first {table.shown_rows:,} of {len(table.rows):,} rows; the CSV file has them all."
    return f"{table.caption.removesuffix('.')}.{cut}" if len(table.rows) > table.shown_rows else table.caption


def titled_caption(table: Table) -> str:
    """The caption of a file that travels alone. The title may be all that names the method and the data."""
    title, caption = table.title.removesuffix("."), shown_caption(table)
    return caption if caption.startswith(title) else f"{title}. {caption}"


def text_rows(table: Table, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    """The heading and the shown rows as escaped text. `bold` is a %-template."""
    escape = cache(escape)  # rounded figures repeat

    def text(entry: Entry) -> str:
        figure, rest = map(escape, cell_parts(entry))
        return f"{bold % figure if isinstance(entry, Cell) and entry.best else figure} {rest}".strip()

    return [list(map(text, table.columns)), *(list(map(text, row)) for row in table.shown())]


def as_markdown(table: Table) -> str:
    """The caption, then a pipe table."""

    def escape(text: str) -> str:
        return MARKDOWN_SIGNS.sub(r"\\\g<0>", text)

    heading, *body = text_rows(table, escape, "**%s**")
    rule = ["--:" if numeric else ":--" for numeric in numeric_columns(table)]
    lines = [f"| {' | '.join(row)} |" for row in (heading, rule, *body)]
    return "\n".join([escape(one_line(titled_caption(table))), "", *lines, ""])


def as_csv(table: Table) -> str:
    """Every row. A spread, an interval's ends and a caveat each get a column of their own."""
    columns: list[list[str]] = []
    for title, entries in zip(table.columns, zip(*table.rows, strict=True), strict=False):
        # A long column repeats few values, so each is worked out once.
        parts = {entry: _csv_parts(entry) for entry in set(entries)}
        for place, suffix in enumerate(("", " sd", " low", " high", " note")):
            if not place or any(part[place] is not None for part in parts.values()):
                fields = {entry: _csv_field(part[place]) for entry, part in parts.items()}
                columns.append([_csv_field(title + suffix), *map(fields.__getitem__, entries)])
    text = io.StringIO()
    # The default line ending also makes the writer quote a lone carriage return.
    csv.writer(text).writerows(zip(*columns, strict=True))
    return text.getvalue()


def _csv_parts(entry: Entry) -> tuple[str | int | float | None, ...]:
    if isinstance(entry, Cell):
        return entry.value, entry.spread, *(entry.interval or (None, None)), entry.note or entry.mark or None
    return entry, None, None, None, None


def _csv_field(entry: str | int | float | None) -> str:
    if isinstance(entry, str):
        return as_text(entry)
    if entry is None:
        return ""
    return f"{entry:z.0f}" if abs(entry) >= 1e6 else f"{entry:z.6g}"


def as_terminal(table: Table) -> str:
    """Aligned columns, without the caption."""
    rows = text_rows(table, str, "%s")
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligns = [">" if numeric else "<" for numeric in numeric_columns(table)]
    lines = [
        "  ".join(f"{text:{align}{width}}" for text, align, width in zip(row, aligns, widths, strict=True))
        for row in rows
    ]
    return "\n".join(f"  {line}".rstrip() for line in lines)
