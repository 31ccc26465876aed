"""The figure that shades a document's words by each predicted label's attention."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple
from unicodedata import east_asian_width

from matplotlib import rcParams
from matplotlib.collections import PatchCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from mlcbench.report.blocks import Canvas, Figure
from mlcbench.report.generic import COLOURS
from mlcbench.report.summary import Columns, Summary

COLUMNS, MOST_WORDS, LONGEST_WORD = 108, 120, 40
WIDTH, LINE = 7.0, 0.17  # inches
# A character of DejaVu Sans Mono is 0.602 of the font's size wide.
POINTS = 72 * WIDTH / (COLUMNS + 2) / 0.602


class Placed(NamedTuple):
    """A word or a heading, at its place on a grid of characters."""

    text: str
    column: int
    line: float
    shade: float | None = None  # from 0 to 1; None for a heading
    colour: str = "black"


def blocks(summary: Summary) -> list[Figure]:
    """For each data set, the first fold of the first network that recorded its attention."""
    figures = []
    for dataset in summary.datasets:
        for method in summary.entries_of("dmlan"):
            if words := summary.first_fold("word_attention", dataset, method):
                title = f"{summary.method_label(method)} on {summary.dataset_label(dataset)}"
                figures.append(_figure(dataset, title, words, summary.results.datasets[dataset].label_names))
                break
    return figures


def _figure(dataset: str, title: str, words: Columns, labels: Sequence[str]) -> Figure:
    """`words` has a document, label, score, word and weight for each word, in reading order."""
    placed, line = [Placed(title, 0, 0)], 1.5
    for document, of_document in groupby(range(len(words["word"])), words["document"].item):
        for number, (label, of_label) in enumerate(groupby(of_document, words["label"].item)):
            rows, colour = list(of_label), COLOURS[number % len(COLOURS)]
            cut = f", first {MOST_WORDS} of {len(rows)} words" if len(rows) > MOST_WORDS else ""
            score = f"score {words['score'][rows[0]]:.2f}{cut}"
            placed.append(
                Placed(f"Test document {document + 1}: {labels[label][:60]} ({score})", 0, line, None, colour)
            )
            line, column, most = line + 1, 0, words["weight"][rows].max()
            for row in rows[:MOST_WORDS]:
                text = words["word"][row][:LONGEST_WORD]
                if column + _cells(text) > COLUMNS:
                    line, column = line + 1, 0
                placed.append(Placed(text, column, line, float(words["weight"][row] / most), colour))
                column += _cells(text) + 1
            line += 1.5

    def draw(canvas: Canvas) -> None:
        canvas.set_layout_engine("none")
        axes = canvas.add_axes((0, 0, 1, 1), xlim=(-1, COLUMNS + 1), ylim=(line - 0.5, -1))
        axes.set_axis_off()
        family = ["DejaVu Sans Mono", *rcParams["font.family"][1:-1], "monospace"]
        boxes, colours = [], []
        for text, x, y, shade, colour in placed:
            if shade is None:
                axes.text(x, y, text, color=colour, weight="bold", va="center_baseline")
            else:
                axes.text(x, y + 0.22, text, family=family, size=POINTS)
                boxes.append(Rectangle((x - 0.3, y - 0.45), _cells(text) + 0.6, 0.9))
                colours.append(to_rgba(colour, 0.6 * shade))
        axes.add_collection(PatchCollection(boxes, facecolors=colours, linewidths=0))

    caption = (
        f"{title}: the words that each predicted label attends to. The shade is the mean of label attention "
        "and self-attention, as a share of the document's greatest. <rare> is a word outside the vocabulary."
    )
    return Figure(f"word_attention_{dataset}", caption, draw, (WIDTH, LINE * (line + 0.5)))


def _cells(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
