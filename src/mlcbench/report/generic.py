"""Tables and plots that any section can use. They mark synthetic data and reconstructed methods."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import TYPE_CHECKING, Any, TypeAlias

from mlcbench.evaluate.significance import DECIMALS, Effect
from mlcbench.report.blocks import Badge, Cell, Figure, Table
from mlcbench.report.summary import Names, Summary, direction, listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

# A data set; or a data set and a variant's key or pattern.
Place: TypeAlias = str | tuple[str, str | None]


def _unpack(place: Place) -> tuple[str, str | None]:
    return (place, None) if isinstance(place, str) else place


def metric_label(metric: Names) -> str:
    """The name, with an arrow towards better."""
    return f"{' & '.join(listed(metric))} {'↑' if direction(metric) > 0 else '↓'}"


def digits_for(metric: Names) -> int:
    return {"coverage": 2, "lost_labels": 1, "hamming_loss": 4}.get(listed(metric)[0], 3)


def effect_text(effect: Effect | None) -> str | None:
    """Such as `+0.0123 [+0.0040, +0.0206]`."""
    if effect is None:
        return None
    interval = " [{:+z.4f}, {:+z.4f}]".format(*effect.interval) if effect.interval else ""
    return f"{effect.value:+z.4f}{interval}"


def effect_cell(effect: Effect | None, digits: int = 4) -> Cell | None:
    """An effect and its interval, in bold if that excludes zero."""
    if effect is None:
        return None
    return Cell(effect.value, best=effect.sign != 0, digits=digits, interval=effect.interval)


def cells(summary: Summary, place: Place, methods: Sequence[str], metric: Names) -> list[Cell | str | None]:
    """One cell for each method, the best marked. A method without results gets its runs' status."""
    dataset, variant = _unpack(place)
    estimates = [summary.estimate(dataset, method, metric, variant) for method in methods]
    merits = [round(direction(metric) * e.mean, DECIMALS) if e and e.complete else None for e in estimates]
    rivals = [merit for merit in merits if merit is not None]
    column: list[Cell | str | None] = []
    for method, estimate, merit in zip(methods, estimates, merits, strict=True):
        if estimate is None:
            statuses = {run["status"] for run in summary.runs_of(dataset, method, variant)}
            column.append(Badge(", ".join(sorted(statuses - {"ok"}))) or None)
        else:
            best = len(set(rivals)) > 1 and merit == max(rivals)
            note = "" if estimate.complete else "some folds only"
            column.append(Cell(estimate.mean, estimate.spread, best, digits_for(metric), note))
    return column


def _by_method(
    summary: Summary, name: str, caption: str, methods: Sequence[str], columns: dict[str, list], folded: bool
) -> Table:
    columns = {title: column for title, column in columns.items() if any(column)}
    rows = zip(methods, *columns.values(), strict=True)
    body = [[summary.method_label(method), *row] for method, *row in rows if any(row)]
    return Table(name, caption, ["Method", *columns], body, folded)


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
    methods = summary.methods if methods is None else methods
    columns = {
        summary.dataset_label(*_unpack(place)): cells(summary, place, methods, metric)
        for place in (summary.datasets if datasets is None else datasets)
    }
    return _by_method(summary, name, caption, methods, columns, folded)


def dataset_table(
    summary: Summary,
    name: str,
    caption: str,
    dataset: Place,
    methods: Sequence[str] | None = None,
    metrics: Sequence[Names] | None = None,
    folded: bool = False,
) -> Table:
    """Methods × metrics on one data set, whose label starts the caption."""
    methods = summary.methods if methods is None else methods
    columns = {}
    for metric in summary.metrics if metrics is None else metrics:
        column = cells(summary, dataset, methods, metric)
        if any(isinstance(cell, Cell) for cell in column):
            columns[metric_label(metric)] = column
    label = summary.dataset_label(*_unpack(dataset))
    table = _by_method(summary, name, f"{label}: {caption}", methods, columns, folded)
    # A CSV file has no caption, so the heading names the data too.
    return replace(table, columns=[f"Method on {label}", *table.columns[1:]])


def difference_table(
    summary: Summary,
    name: str,
    caption: str,
    pairs: Sequence[tuple[str, str]],
    metrics: Sequence[Names],
    datasets: Sequence[Place] | None = None,
    folded: bool = False,
) -> Table:
    """Each (method, rival) pair's lead on each data set, with paired intervals. Positive is better."""
    rows: list[list[Any]] = []
    for dataset, variant in map(_unpack, summary.datasets if datasets is None else datasets):
        for pair in pairs:
            leads = [effect_cell(summary.difference(dataset, *pair, metric, variant)) for metric in metrics]
            if any(leads):
                rows.append(
                    [summary.dataset_label(dataset, variant), *map(summary.method_label, pair), *leads]
                )
    columns = ["Data set", "Method", "Against", *(" & ".join(listed(metric)) for metric in metrics)]
    return Table(name, caption, columns, rows, folded)


@dataclass(frozen=True)
class Point:
    """One step of a sweep: where it lies on the x axis, and whose results it shows."""

    x: float
    dataset: str
    method: str
    variant: str | None = None


def panels(canvas: "Canvas", count: int, columns: int = 3) -> list["Axes"]:
    """`count` axes, in rows of `columns`."""
    columns = min(columns, count)
    grid = canvas.add_gridspec(ceil(count / columns), columns)
    return [canvas.add_subplot(grid[divmod(place, columns)]) for place in range(count)]


def sweep_figure(
    summary: Summary,
    name: str,
    caption: str,
    lines: Mapping[str, Sequence[Point]],
    metrics: Sequence[Names],
    x_label: str,
) -> Figure:
    """A panel for each metric, with each line's mean and a band of one standard deviation.

    A line named after a method or a data set gets that one's marked label, and a method's colour.
    """

    def draw(canvas: "Canvas") -> None:
        handles = {}
        for axes, metric in zip(panels(canvas, len(metrics)), metrics, strict=True):
            for place, (line, points) in enumerate(lines.items()):
                found = [(p.x, summary.estimate(p.dataset, p.method, metric, p.variant)) for p in points]
                steps = sorted((x, e.mean, e.spread or 0.0) for x, e in found if e and e.complete)
                if not steps:
                    continue
                x, means, _ = zip(*steps, strict=True)
                is_method = line in summary.methods
                colour = summary.colour(line) if is_method else f"C{place}"
                label = summary.method_label(line) if is_method else summary.dataset_label(line)
                marker = summary.marker(line) if is_method else "o"
                (handles[label],) = axes.plot(x, means, color=colour, marker=marker)
                low, high = ([mean + side * spread for _, mean, spread in steps] for side in (-1, 1))
                axes.fill_between(x, low, high, color=colour, alpha=0.12, linewidth=0)
            axes.set(xlabel=x_label, ylabel=metric_label(metric))
        # A figure travels without its caption, so it names its data.
        datasets = dict.fromkeys(p.dataset for points in lines.values() for p in points)
        title = ", ".join(summary.dataset_label(dataset) for dataset in datasets if dataset not in lines)
        if handles:
            canvas.legend(handles.values(), handles, loc="outside upper center", ncols=3, title=title or None)

    size = (min(3, len(metrics)) * 2.6 + 1.2, ceil(len(metrics) / 3) * 2.3 + 0.8)
    return Figure(name, caption, draw, size)
