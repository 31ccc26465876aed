"""The figure that shades a document's words by each predicted label's attention."""

from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING
from unicodedata import east_asian_width

from mlcbench.report.blocks import Figure
from mlcbench.report.results import Record
from mlcbench.report.summary import COLOURS

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

COLUMNS, MOST_WORDS, LONGEST_WORD = 108, 120, 40
WIDTH, LINE = 7.0, 0.17  # inches
# A character of DejaVu Sans Mono is 0.602 of the font's size wide.
POINTS = 72 * WIDTH / (COLUMNS + 2) / 0.602


@dataclass(frozen=True)
class Placed:
    text: str
    column: int
    line: float
    shade: float | None = None  # from 0 to 1; None for a heading
    colour: str = "black"


def shading_figure(name: str, caption: str, title: str, rows: list[Record], labels: list[str]) -> Figure:
    """`rows` has a document, label, score, word and weight for each word, in reading order."""
    placed, line = [Placed(title, 0, 0)], 1.5
    for document, of_document in groupby(rows, lambda row: row["document"]):
        for number, (label, of_label) in enumerate(groupby(of_document, lambda row: row["label"])):
            words, colour = list(of_label), COLOURS[number % len(COLOURS)]
            cut = f", first {MOST_WORDS} of {len(words)} words" if len(words) > MOST_WORDS else ""
            heading = (
                f"Test document {document + 1}: {labels[label][:60]} (score {words[0]['score']:.2f}{cut})"
            )
            placed.append(Placed(heading, 0, line, colour=colour))
            line, column, most = line + 1, 0, max(word["weight"] for word in words)
            for word in words[:MOST_WORDS]:
                text = word["word"][:LONGEST_WORD]
                if column + _cells(text) > COLUMNS:
                    line, column = line + 1, 0
                placed.append(Placed(text, column, line, word["weight"] / most, colour))
                column += _cells(text) + 1
            line += 1.5

    def draw(canvas: "Canvas") -> None:
        from matplotlib import rcParams
        from matplotlib.collections import PatchCollection
        from matplotlib.colors import to_rgba
        from matplotlib.patches import Rectangle

        canvas.set_layout_engine("none")
        axes = canvas.add_axes((0, 0, 1, 1), xlim=(-1, COLUMNS + 1), ylim=(line - 0.5, -1))
        axes.set_axis_off()
        family = ["DejaVu Sans Mono", *rcParams["font.family"][1:-1], "monospace"]
        boxes, colours = [], []
        for word in placed:
            if word.shade is None:
                axes.text(
                    word.column, word.line, word.text, color=word.colour, weight="bold", va="center_baseline"
                )
                continue
            axes.text(word.column, word.line + 0.22, word.text, family=family, size=POINTS)
            boxes.append(Rectangle((word.column - 0.3, word.line - 0.45), _cells(word.text) + 0.6, 0.9))
            colours.append(to_rgba(word.colour, 0.6 * word.shade))
        axes.add_collection(PatchCollection(boxes, facecolors=colours, linewidths=0))

    return Figure(name, caption, draw, (WIDTH, LINE * (line + 0.5)))


def _cells(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
