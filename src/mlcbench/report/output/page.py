"""The report as one HTML page, which needs no other file and runs no script."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from mlcbench.report.blocks import Badge, Cell, Entry, Figure, Section, Table
from mlcbench.report.output.tables import LONG_TEXT, cell_parts, numeric_columns, shown_caption
from mlcbench.report.results import Results
from mlcbench.report.sections.caveats import slice_notice
from mlcbench.report.summary import MARKED_BASES, MARKED_NATURES, counted, summarise

WIDEST = 125  # characters
MARK = re.compile(rf"\((?:{'|'.join(MARKED_NATURES | MARKED_BASES)})\)")
TONES = {"holds": "good", "same split": "good", "inconclusive": "open", "indicative": "open"}
TONES |= dict.fromkeys(("not run", "declined"), "absent")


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
    rows = table.shown()
    classes = [
        ' class="n"' if numeric else ' class="w"' if any(len(str(row[i])) > LONG_TEXT for row in rows) else ""
        for i, numeric in enumerate(numeric_columns(table))
    ]

    def line(tag: str, row: Sequence[Entry]) -> str:
        pairs = zip(classes, row, strict=True)
        return "<tr>" + "".join(f"<{tag}{kind}>{_entry(entry)}</{tag}>" for kind, entry in pairs) + "</tr>"

    body = "\n".join(line("td", row) for row in rows)
    # In a table too wide for the page, each spread goes under its figure.
    width = sum(len(" ".join(cell_parts(entry))) + 2 for entry in rows[0] if isinstance(entry, Cell))
    opening = '<table class="stacked">' if width > WIDEST else "<table>"
    return Markup(f"{opening}<thead>{line('th', table.columns)}</thead><tbody>\n{body}\n</tbody></table>")


def _words(block: Table | Figure) -> tuple[str, str]:
    """A block's heading and its caption. A closed block without a title opens from its first sentence."""
    title, caption = (block.title, shown_caption(block)) if isinstance(block, Table) else ("", block.caption)
    if block.folded and not title:
        title, _, caption = caption.partition(". ")
    return title.removesuffix("."), caption


def _facts(results: Results) -> str:
    summary, search = summarise(results), results.study.search
    facts = [counted(len(summary.methods), "method"), counted(len(summary.datasets), "data set")]
    facts.append(counted(results.runs.num_rows, "run"))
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
    return templates.get_template("page.html").render(header, sections=sections)
