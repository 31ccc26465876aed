"""Demšar's critical-difference diagram."""

from collections.abc import Sequence
from math import ceil

from mlcbench.evaluate.significance import ALPHA, friedman
from mlcbench.report.blocks import Canvas, Figure
from mlcbench.report.captions import counted_datasets
from mlcbench.report.generic import style
from mlcbench.report.standings import Standings
from mlcbench.report.summary import Summary
from mlcbench.report.titles import metric_title

BAR = 0.45  # the height of a row of bars, in rows of names


def cliques(ranks: Sequence[float], width: float) -> list[tuple[int, int]]:
    """The first and last place of each longest run of sorted ranks that spans no more than `width`."""
    runs: list[tuple[int, int]] = []
    for first, rank in enumerate(ranks):
        last = max(place for place, other in enumerate(ranks) if other - rank <= width)
        if last > first and not (runs and runs[-1][1] == last):
            runs.append((first, last))
    return runs


def diagram(summary: Summary, standings: Standings, caption: str = "", folded: bool = False) -> Figure:
    """The methods along an axis of mean ranks, with a bar over those that Nemenyi's test leaves tied."""
    ranks, count = standings.mean_ranks.tolist(), len(standings.methods)
    width = friedman(standings.merits).critical_difference
    runs, left = cliques(ranks, width), ceil(count / 2)
    top = BAR * len(runs) + 0.9
    height = top + left + 2.2

    def draw(canvas: Canvas) -> None:
        canvas.set_layout_engine("none")
        axes = canvas.add_axes((0.28, 0, 0.44, 1), xlim=(1, count), ylim=(top + left - 0.3, -2.5))
        axes.set_axis_off()

        def line(x: Sequence[float], y: Sequence[float], colour: str = "#222222", weight: float = 1) -> None:
            axes.plot(x, y, color=colour, linewidth=weight, clip_on=False, solid_capstyle="round")

        line((1, count), (0, 0))
        ticks = range(1, count + 1, ceil(count / 14))
        axes.vlines(ticks, -0.2, 0, "#222222", linewidth=1, clip_on=False)
        for tick in ticks:
            axes.text(tick, -0.35, str(tick), ha="center")
        line((1, min(1 + width, count)), (-1.3, -1.3), weight=2)
        data = counted_datasets(summary, standings.datasets)
        axes.text(1, -1.65, f"CD = {width:.2f}; {metric_title(str(standings.metric))} on {data}")
        margin = 0.04 * (count - 1)
        for place, (method, rank) in enumerate(zip(standings.methods, ranks, strict=True)):
            side, row = (-1, place) if place < left else (1, count - 1 - place)
            end = 1 - margin if side < 0 else count + margin
            line((rank, rank, end), (0, top + row, top + row), style(summary, method)["color"])
            words = [summary.method_label(method), f"{rank:.2f}"][::-side]
            align = "right" if side < 0 else "left"
            axes.text(end + side * margin / 2, top + row, " · ".join(words), ha=align, va="center")
        for row, (first, last) in enumerate(runs, start=1):
            line((ranks[first], ranks[last]), (BAR * row, BAR * row), weight=3)

    caption = caption or _caption(summary, standings)
    return Figure(f"critical_difference_{standings.metric}", caption, draw, (8.0, 0.22 * height), folded)


def _caption(summary: Summary, standings: Standings) -> str:
    p = friedman(standings.merits).p
    caption = (
        f"Mean ranks by {standings.metric}. A bar joins methods that the Nemenyi test does not separate."
    )
    if p >= ALPHA:
        caption += f" The Friedman test finds no difference (p = {p:.2f}), so read no gap as significant."
    return f"{caption} {standings.left_out(summary)}".strip()
