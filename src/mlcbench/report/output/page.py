"""The report as one HTML page, which needs no other file and runs no script."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape
from itertools import chain
from math import ceil
from pathlib import Path

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from mlcbench.report.blocks import Badge, Cell, Entry, Figure, Row, Section, Table, quotes_rows
from mlcbench.report.claims.case import ON_SUBSTITUTE, RECONSTRUCTION
from mlcbench.report.output.tables import LONG_TEXT, cell_parts, numeric_columns, shown_caption
from mlcbench.report.results import Results
from mlcbench.report.sections.caveats import slice_notice
from mlcbench.report.sections.ranking import NO_RANKING, overview, overview_caveats
from mlcbench.report.standings import rankings
from mlcbench.report.summary import MARKED_BASES, MARKED_NATURES, counted, summarise

WIDEST = 125  # characters that fit the page in a window of 1,280 pixels
MARGIN = 25  # for names and headings longer than the first row's entries
PADDING = 3  # characters, for each column
MARK = re.compile(rf"\((?:floor|{'|'.join(MARKED_NATURES | MARKED_BASES)})\)")
TONES = {
    **dict.fromkeys(("holds", "mostly holds", "same split"), "good"),
    **dict.fromkeys(("inconclusive", ON_SUBSTITUTE, RECONSTRUCTION, "indicative"), "open"),
    **dict.fromkeys(("not run", "declined"), "absent"),
}


def _marked(text: str) -> Markup:
    return Markup(MARK.sub(r'<span class="mark">\g<0></span>', escape(text)))


def _entry(entry: Entry) -> str:
    figure, rest = cell_parts(entry)
    if isinstance(entry, Badge):
        return f'<span class="badge {TONES.get(entry, "bad")}">{escape(figure)}</span>'
    if isinstance(entry, Cell):
        return (f"<b>{figure}</b>" if entry.best else figure) + (rest and f" <small>{escape(rest)}</small>")
    return _marked(figure) if "(" in figure else escape(figure)


def _grid(table: Table) -> Markup:
    """Built here, not in the template, which is several times slower for each cell."""
    rows, numeric = table.shown(), numeric_columns(table)
    classes = [
        ' class="n"' if number else ' class="w"' if any(len(str(row[i])) > LONG_TEXT for row in rows) else ""
        for i, number in enumerate(numeric)
    ]

    def line(tag: str, row: Row, band: Sequence[int]) -> str:
        return "<tr>" + "".join(f"<{tag}{classes[i]}>{_entry(row[i])}</{tag}>" for i in band) + "</tr>"

    # In a table too wide for the page, each spread goes under its figure.
    stacked = sum(len("".join(cell_parts(entry))) + PADDING for entry in rows[0]) > WIDEST - MARGIN
    opening, parts = '<table class="stacked">' if stacked else "<table>", []
    for band in [range(len(numeric))] if table.folded else _bands(table, numeric):
        head, body = line("th", table.columns, band), "\n".join(line("td", row, band) for row in rows)
        parts.append(f"{opening}<thead>{head}</thead><tbody>\n{body}\n</tbody></table>")
    return Markup("".join(parts))


def _bands(table: Table, numeric: list[bool]) -> list[list[int]]:
    """Columns of numbers that overrun the page continue below, with the names at their left repeated."""
    widths = [
        PADDING + max(map(len, chain(title.split(), *map(cell_parts, column))))
        for title, *column in zip(table.columns, *table.shown(), strict=True)
    ]
    names = max((place + 1 for place, number in enumerate(numeric[:2]) if not number), default=0)
    room, rest = WIDEST - sum(widths[:names]), np.arange(names, len(widths))
    if not numeric[-1] or room < WIDEST / 2:
        return [list(range(len(widths)))]
    count = min(len(rest), ceil(sum(widths[names:]) / room))
    return [[*range(names), *band.tolist()] for band in np.array_split(rest, count)]


def _words(block: Table | Figure) -> tuple[str, str]:
    """A block's heading and its caption. A closed block without a title opens from its first sentence."""
    title, caption = (block.title, shown_caption(block)) if isinstance(block, Table) else ("", block.caption)
    if block.folded and not title:
        title, _, caption = caption.partition(". ")
    return title.removesuffix("."), caption


def _facts(results: Results) -> str:
    summary, search = summarise(results), results.study.search
    methods = sum(not (entry.floor or entry.swept) for entry in results.methods.values())
    counts = {"method": methods, "data set": len(summary.datasets)}
    facts = [counted(number, noun) for noun, number in (counts | {"run": results.runs.num_rows}).items()]
    facts += [f"search budget {search.budget}"] if search and search.budget else []
    return " · ".join([*facts, f"seed {results.study.seed}"])


def render_page(results: Results, sections: Sequence[Section], images: Mapping[str, bytes]) -> str:
    """The page of `results`, made of `sections`. `images` holds each figure's SVG, by name."""
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "grid": _grid,
        "marked": _marked,
        "words": _words,
        "kind": lambda block: type(block).__name__,
        "image": lambda figure: b64encode(images[figure.name]).decode(),
    }
    header = {"study": results.study, "facts": _facts(results), "slice": slice_notice(results)}
    quoting = [section.title for section in sections if any(map(quotes_rows, section.blocks))]
    return templates.get_template("page.html").render(header, sections=sections, quoting=quoting)


def render_ranking(results: Results) -> str:
    """Each ranking on the main metrics, as a piece of HTML for a notebook."""

    def paragraph(text: str) -> str:
        return text and f"<p>{escape(text)}</p>"

    summary, parts = summarise(results), []
    for standings in rankings(summary):
        table = overview(summary, standings)
        parts += [paragraph(table.caption), _grid(table), paragraph(overview_caveats(summary, standings))]
    return "\n".join(filter(None, [paragraph(slice_notice(results)), *(parts or [paragraph(NO_RANKING)])]))
