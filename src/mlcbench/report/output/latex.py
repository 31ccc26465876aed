"""Tables and text as LaTeX. A table is cut into parts that fit the page, and shrunk if need be."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate, groupby
from math import ceil

from mlcbench.evaluate.registry import METRICS
from mlcbench.report.blocks import Cell, Table
from mlcbench.report.output.tables import LONG_TEXT, numeric_columns, one_line, text_rows, titled_caption
from mlcbench.report.titles import metric_title

LATEX_MATH = {
    **{"±": "pm", "×": "times", "↑": "uparrow", "↓": "downarrow", "≥": "geq", "≤": "leq", "∞": "infty"},
    **{"→": "to", "←": "leftarrow", "√": "surd", "≈": "approx", "≠": "neq", "‖": "Vert", "·": "cdot"},
    **{"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "η": "eta", "θ": "theta"},
    **{"λ": "lambda", "μ": "mu", "ρ": "rho", "σ": "sigma", "τ": "tau", "χ": "chi", "ω": "omega"},
    **{"Δ": "Delta", "Σ": "Sigma", "Ω": "Omega", "•": "bullet", "◦": "circ"},
}
LATEX_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"$\\{name}$" for sign, name in LATEX_MATH.items()}
    # Braces stop a row's first character from being read as an option of the line break before it.
    | {"[": "{[}", "]": "{]}", "*": "{*}", "−": "$-$", "²": "$^2$", "–": "--"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    | {"\u200b": r"\allowbreak{}", "\u200c": "{}"}  # the marks that `escape` sets
)
# Sizes in characters, of about 5 points each.
PAGE_WIDTH = 120
COLUMN_GAP = 2.5
PAGE_LINES = 32
MOST_KEYS = 3  # columns that name a row, and are repeated in every part
FLOATS_AT_ONCE = 12  # LaTeX holds only so many that wait for a page
PROPER_NAMES = ("Hamming", "Jaccard")
METRIC_NAMES = re.compile(rf"(?<![\w@])({'|'.join(map(re.escape, METRICS))})(?![\w@])")


def escape(text: str) -> str:
    """Text as itself. TeX would join some pairs of signs into one, and could not break a very long word."""
    text = re.sub(r"([-',])(?=\1)", "\\1\u200c", unicodedata.normalize("NFC", one_line(text)))
    text = re.sub(r"\S{25,}", lambda word: re.sub(r"(.{8})(?=.)", "\\1\u200b", word[0]), text)
    return text.translate(LATEX_SIGNS)


def prose(text: str) -> str:
    """A caption or a sentence, escaped, with names such as `micro_f1` in words."""

    def in_words(name: re.Match[str]) -> str:
        title = metric_title(name[0])
        is_plain_word = name.start() and title[1].islower() and not title.startswith(PROPER_NAMES)
        return title[0].lower() + title[1:] if is_plain_word else title

    return escape(METRIC_NAMES.sub(in_words, text))


def plain_name(name: str) -> str:
    """A name that is safe in a label and a file's name: without accents, and other letters by number."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    numbered = re.sub(r"(?![ -~])\w", lambda letter: f"u{ord(letter[0]):x}", letters.replace("@", "_at_"))
    return re.sub(r"[^A-Za-z0-9]+", "_", numbered).strip("_")


def fitted(box: str) -> str:
    """The box, shrunk only if it is too wide or too tall."""
    narrow = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    short = r"\resizebox*{!}{\ifdim\totalheight>.75\textheight.75\textheight\else\totalheight\fi}{%"
    return f"{short}\n{narrow}\n{box}}}}}"


def as_latex(table: Table) -> str:
    """One float with the label `tab:<name>`, and more if it is too wide or too long."""
    plain, numeric = text_rows(table, str, "%s"), numeric_columns(table)
    rows = text_rows(table, escape, r"\textbf{%s}")
    for row, texts, entries in zip(rows, plain, [table.columns, *table.shown()], strict=True):
        for place, (text, entry) in enumerate(zip(texts, entries, strict=True)):
            if isinstance(entry, Cell):
                row[place] = re.sub(r"(?<!\w)-(?=\d)", "$-$", row[place])
                if entry.mark:  # outside the column, so that the digits line up
                    row[place] = re.sub(r" (\S+)$", r"\\rlap{\\,\\scriptsize\1}", row[place])
            elif isinstance(entry, str) and (row is rows[0] or text.endswith(("↑", "↓"))):
                row[place] = prose(text)
            if len(text) > LONG_TEXT:
                row[place] = rf"\parbox[t]{{{LONG_TEXT / 2}em}}{{\raggedright {row[place]}\strut}}"
    widths = [min(LONG_TEXT, max(map(len, column))) + COLUMN_GAP for column in zip(*plain, strict=True)]
    heights = [ceil(max(1, *map(len, row)) / LONG_TEXT) for row in plain[1:]]
    parts = [(c, r) for c in _column_parts(widths, numeric) for r in _runs(heights, PAGE_LINES)]

    lines, label = [r"% Needs \usepackage{booktabs,graphicx}"], f"tab:{plain_name(table.name)}"
    for number, (columns, body) in enumerate(parts):
        heading, *cells = (
            " & ".join(rows[r][c] for c in columns) + r" \\" for r in (0, *(r + 1 for r in body))
        )
        layout = "".join("r" if numeric[column] else "l" for column in columns)
        tabular = [
            rf"\begin{{tabular}}{{{layout}}}",
            r"\toprule",
            heading,
            r"\midrule",
            *cells,
            r"\bottomrule",
        ]
        caption = (
            rf"\par Table~\ref{{{label}}}, continued.\par"
            if number
            else rf"\caption{{{prose(titled_caption(table))}}}\label{{{label}}}"
        )
        lines += [r"\clearpage"] * (number > 0 and number % FLOATS_AT_ONCE == 0)
        lines += [r"\begin{table}[htbp]", r"\centering\sloppy", caption, r"\medskip"]
        lines += [fitted("\n".join([*tabular, r"\end{tabular}"])), r"\end{table}"]
    return "\n".join([*lines, ""])


def _column_parts(widths: list[float], numeric: list[bool]) -> Iterator[list[int]]:
    """The columns of each part. All begin with those that name the rows."""
    first_figure = next((place for place in range(1, len(widths)) if numeric[place]), 1)
    keys = min(first_figure, MOST_KEYS)
    while keys > 1 and sum(widths[:keys]) > 2 / 3 * PAGE_WIDTH:
        keys -= 1
    for run in _runs(widths[keys:], PAGE_WIDTH - sum(widths[:keys])):
        yield [*range(keys), *(keys + place for place in run)]


def _runs(sizes: list[float] | list[int], room: float) -> list[list[int]]:
    """The positions of `sizes`, in as few runs as fit `room` on average, and of about equal size."""
    if not sizes:
        return [[]]
    share = sum(sizes) / ceil(sum(sizes) / room)
    middles = [end - size / 2 for end, size in zip(accumulate(sizes), sizes, strict=True)]
    return [[*run] for _, run in groupby(range(len(sizes)), lambda place: middles[place] // share)]
