"""Tables and plots that any section can use. They mark synthetic data and reconstructed methods.

`name`, `caption` and `folded` are those of the block. `methods` and `datasets` default to all of the study's.
"""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil
from typing import Literal, NamedTuple, TypeAlias, TypedDict

import numpy as np
from matplotlib.axes import Axes

from mlcbench.evaluate.significance import ALPHA, DECIMALS, Effect
from mlcbench.report.blocks import Badge, Canvas, Cell, Figure, Row, Table
from mlcbench.report.summary import Names, Summary, direction, joined, listed
from mlcbench.report.titles import metric_title

# A data set; or a data set and a variant's key or pattern.
Place: TypeAlias = str | tuple[str, str | None]

# Okabe and Ito's colours, then Paul Tol's: both sets are safe for colour-blind readers.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288"),
    *("#882255", "#999933", "#44AA99", "#AA4499", "#117733", "#555555"),
)
MARKERS = "osD^vPX<>"
UNLABELLED = ("_child", "_nolegend_")  # what matplotlib calls an artist that was given no label


def _unpack(place: Place) -> tuple[str, str | None]:
    return (place, None) if isinstance(place, str) else place


def metric_label(metric: Names) -> str:
    """The name, with an arrow towards better."""
    return f"{joined(metric)} {'↑' if direction(metric) > 0 else '↓'}"


def digits_for(metric: Names) -> int:
    """How many decimals to show."""
    return {"coverage": 2, "lost_labels": 1, "hamming_loss": 4}.get(listed(metric)[0], 3)


def number_cell(value: float | None, digits: int = 3) -> Cell | None:
    """A number with `digits` decimals, or a gap for None and NaN."""
    return None if value is None or value != value else Cell(value if digits else round(value), digits=digits)


def effect_cell(effect: Effect | None, digits: int = 4) -> Cell | None:
    """An effect and its interval, in bold if that excludes zero."""
    if effect is None:
        return None
    return Cell(effect.value, best=effect.sign != 0, digits=digits, interval=effect.interval)


def p_cell(p: float) -> Cell:
    """A p-value, in bold if it is significant."""
    return Cell(float(p), best=bool(p < ALPHA), digits=2, notation="g")


def cells(summary: Summary, place: Place, methods: Sequence[str], metric: Names) -> list[Cell | str | None]:
    """One cell for each method, the best marked. A method without results gets its runs' status."""
    dataset, variant = _unpack(place)
    estimates = [summary.estimate(dataset, method, metric, variant) for method in methods]
    merits = [round(direction(metric) * e.mean, DECIMALS) if e and e.complete else None for e in estimates]
    merits = [None if name in summary.floor else merit for name, merit in zip(methods, merits, strict=True)]
    rivals = {merit for merit in merits if merit is not None}
    column: list[Cell | str | None] = []
    for method, estimate, merit in zip(methods, estimates, merits, strict=True):
        if estimate is None:
            statuses = {run["status"] for run in summary.runs_of(dataset, method, variant)}
            statuses -= {"declined"} if method in summary.floor else set()  # no one asked for it there
            column.append(Badge(", ".join(sorted(statuses - {"ok"}))) or None)
        else:
            best = len(rivals) > 1 and merit == max(rivals)
            note = "" if estimate.complete else "some folds only"
            column.append(Cell(estimate.mean, estimate.spread, best, digits_for(metric), note))
    return column


def method_rows(
    summary: Summary, place: Place, methods: Sequence[str], metrics: Sequence[Names]
) -> Iterator[tuple[str, list[Cell | str | None]]]:
    """Each of `methods` that the study tried at `place`, then the floor, with a cell for each metric."""
    dataset, variant = _unpack(place)
    tried = [
        name for name in methods if name not in summary.floor and summary.runs_of(dataset, name, variant)
    ]
    floor = [name for name in summary.floor if tried and summary.finished_runs(dataset, name, variant)]
    tried = [*dict.fromkeys(tried), *floor]
    columns = [cells(summary, place, tried, metric) for metric in metrics]
    return ((method, row) for method, *row in zip(tried, *columns, strict=True))


def metric_table(
    summary: Summary,
    name: str,
    caption: str,
    metric: Names,
    methods: Sequence[str] | None = None,
    datasets: Sequence[Place] | None = None,
    folded: bool = False,
) -> Table:
    """Methods × data sets: one metric's mean and spread. Empty rows and columns are left out."""
    methods = list(dict.fromkeys([*(summary.methods if methods is None else methods), *summary.floor]))
    places = summary.datasets if datasets is None else datasets
    rows = zip(methods, *(cells(summary, place, methods, metric) for place in places), strict=True)
    body = [[summary.method_label(method), *row] for method, *row in rows if any(row)]
    columns = ["Method", *(summary.dataset_label(*_unpack(place)) for place in places)]
    return Table(name, caption, columns, body, folded).without_empty_columns()


def dataset_table(
    summary: Summary, name: str, caption: str, place: Place, methods: Sequence[str], metrics: Sequence[Names]
) -> Table:
    """Methods × metrics on one data set, whose label starts the caption."""
    dataset, variant = _unpack(place)
    metrics = [one for one in metrics if any(summary.folds(dataset, m, one, variant) for m in methods)]
    label, rows = summary.dataset_label(dataset, variant), method_rows(summary, place, methods, metrics)
    body: list[Row] = [[summary.method_label(method), *row] for method, row in rows if any(row)]
    # A CSV file has no caption, so the heading names the data too.
    return Table(name, f"{label}: {caption}", [f"Method on {label}", *map(metric_label, metrics)], body)


def difference_table(
    summary: Summary,
    name: str,
    caption: str,
    pairs: Sequence[tuple[str, str]],
    metrics: Sequence[Names],
    datasets: Sequence[Place],
) -> Table:
    """Each (method, rival) pair's lead on each data set, with paired intervals. Positive is better.

    The first method is also set against the floor.
    """
    pairs = [*dict.fromkeys([*pairs, *((first, floor) for first, _ in pairs[:1] for floor in summary.floor)])]
    rows: list[Row] = []
    for dataset, variant in map(_unpack, datasets):
        label = summary.dataset_label(dataset, variant)
        for pair in pairs:
            leads = [effect_cell(summary.difference(dataset, *pair, metric, variant)) for metric in metrics]
            if any(leads):
                rows.append([label, *map(summary.method_label, pair), *leads])
    return Table(name, caption, ["Data set", "Method", "Against", *map(joined, metrics)], rows)


class Style(TypedDict):
    """Keywords of matplotlib's `plot`."""

    color: str
    marker: str
    label: str


def style(summary: Summary, method: str) -> Style:
    """How a method is drawn, alike in every figure."""
    place = summary.methods.index(method)
    colour, marker = COLOURS[place % len(COLOURS)], MARKERS[place % len(MARKERS)]
    return {"color": colour, "marker": marker, "label": summary.method_label(method)}


def panels(canvas: Canvas, count: int, columns: int = 3) -> list[Axes]:
    """`count` axes, in rows of `columns`."""
    columns = min(columns, count)
    grid = canvas.add_gridspec(ceil(count / columns), columns)
    return [canvas.add_subplot(grid[divmod(place, columns)]) for place in range(count)]


def legend(canvas: Canvas, title: str = "", columns: int = 3, beside: bool = False) -> None:
    """One legend for the labelled lines and bars of all panels: above them, or `beside` them."""
    # Matplotlib's own choice would skip a user's name that starts with an underscore.
    drawn = [artist for axes in canvas.axes for artist in (*axes.lines, *axes.patches)]
    labels = {str(artist.get_label()): artist for artist in drawn}
    handles = {label: artist for label, artist in labels.items() if not label.startswith(UNLABELLED)}
    if handles:
        place: Literal["outside right upper", "outside upper center"]
        place = "outside right upper" if beside else "outside upper center"
        canvas.legend(handles.values(), handles, loc=place, ncols=columns, title=title or None)


class Point(NamedTuple):
    """One step of a sweep: where it lies on the x axis, and whose results it shows."""

    x: float
    method: str
    variant: str | None = None


def sweep_figure(
    summary: Summary,
    name: str,
    caption: str,
    dataset: str,
    lines: Mapping[str, Sequence[Point]],
    metrics: Sequence[Names],
    x_label: str,
) -> Figure:
    """A panel for each metric, with each line's mean and a band of one standard deviation.

    `lines` holds each line's points, by the method whose label and colour it gets.
    """

    def draw(canvas: Canvas) -> None:
        for axes, metric in zip(panels(canvas, len(metrics)), metrics, strict=True):
            for method, points in lines.items():
                found = [(p.x, summary.estimate(dataset, p.method, metric, p.variant)) for p in points]
                if steps := sorted((x, e.mean, e.spread or 0.0) for x, e in found if e and e.complete):
                    x, means, spreads = np.array(steps).T
                    (line,) = axes.plot(x, means, **style(summary, method))
                    axes.fill_between(x, means - spreads, means + spreads, fc=line.get_color(), alpha=0.12)
            title = metric_title(metric) if isinstance(metric, str) else joined(metric)
            axes.set(xlabel=x_label, ylabel=metric_label(metric).replace(joined(metric), title))
        legend(canvas, summary.dataset_label(dataset))  # a figure travels without its caption

    size = (min(3, len(metrics)) * 2.6 + 1.2, ceil(len(metrics) / 3) * 2.3 + 0.8)
    return Figure(name, caption, draw, size)
