"""What a method's parts and parameters are worth, and how methods bear wrong labels and fewer rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from mlcbench.report.blocks import Canvas, Cell, Entry, Figure, Row, Section, Table
from mlcbench.report.captions import mean_words, sentences, variants_caveat
from mlcbench.report.generic import Point, cells, digits_for, metric_label, sweep_figure
from mlcbench.report.leads import BETTER, WORSE, chosen_metrics, leads_over
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, direction, summarise

# For each kind of variant: its figure's name, its x axis, and the value of the whole data set.
CURVES = {
    "noise": ("label_noise", "Share of training labels flipped", 0.0),
    "train_share": ("learning_curve", "Share of training rows", 1.0),
}
BANDS = "Lines are means over folds, and bands one standard deviation."
LOG_SPAN = 50  # values that span this factor get a logarithmic axis


def section(results: Results) -> Section:
    """Ablation tables, then sensitivity, label-noise and learning curves."""
    summary = summarise(results)
    return Section("Ablations and curves", [*ablation_tables(summary), *curves(summary)])


def ablation_tables(summary: Summary) -> Iterator[Table]:
    """For each method that others ablate: every mean, and its difference from that method's."""
    entries = summary.results.methods
    for full in entries:
        if parts := [name for name, entry in entries.items() if entry.ablates == full]:
            metrics, label = chosen_metrics(summary), summary.method_label(full)
            datasets = [name for name in summary.datasets if summary.runs_of(name, parts)]
            rows = [row for name in datasets for row in _ablated(summary, name, full, parts, metrics)]
            columns = ["Data set", "Method", *(t for metric in metrics for t in (metric_label(metric), "Δ"))]
            caption = sentences(
                f"Ablations of {label}: {mean_words(summary, datasets)}, and the difference Δ from "
                f"it. {BETTER} and {WORSE} mark where {label} is significantly better and worse, by a paired "
                "test at 5% with Holm's correction over its ablations on that data set.",
                variants_caveat(summary, datasets),
            )
            yield Table(f"ablation_{full}", caption, columns, rows).without_empty_columns()


def _ablated(summary: Summary, dataset: str, full: str, parts: list[str], metrics: list[str]) -> list[Row]:
    tried = [name for name in parts if summary.runs_of(dataset, name)]
    methods = [full, *tried, *(name for name in summary.floor if summary.finished_runs(dataset, name))]
    columns: list[list[Entry]] = [[*map(summary.method_label, methods)]]
    for metric in metrics:
        changes = {
            name: Cell(-direction(metric) * lead.effect.value, digits=digits_for(metric), mark=lead.mark)
            for name, lead in leads_over(summary, dataset, full, tried, metric).items()
        }
        columns += [[*cells(summary, dataset, methods, metric)], [*map(changes.get, methods)]]
    return [[summary.dataset_label(dataset), *row] for row in zip(*columns, strict=True)]


def curves(summary: Summary) -> Iterator[Figure]:
    """A figure for each data set and swept parameter, then for each with `noise` or `train_share`."""
    sweeps: dict[tuple[str, str], dict[str, object]] = {}
    for name, entry in summary.results.methods.items():
        if entry.swept:
            sweeps.setdefault(entry.swept[:2], {})[name] = entry.swept.value
    for (method, parameter), values in sweeps.items():
        for dataset in summary.datasets:
            if summary.finished_runs(dataset, [*values]):
                yield _sensitivity(summary, dataset, method, parameter, values)
    for kind, (stem, x_label, whole) in CURVES.items():
        for dataset in summary.datasets:
            keys = [key for key in summary.variants(dataset) if not key or key.startswith(f"{kind}=")]
            tried = [m for m in summary.ranked_methods if summary.finished_runs(dataset, m, f"{kind}=*")]
            if len(keys) > 1 and tried:
                shares = {key: float(key.partition("=")[2] or whole) for key in keys}
                lines = {m: [Point(share, m, key) for key, share in shares.items()] for m in tried}
                caption = (
                    f"Results on {summary.dataset_label(dataset)} against the {x_label.lower()}. "
                    f"The test rows stay as they are. {BANDS}"
                )
                metrics = _measured(summary, dataset, tried)
                yield sweep_figure(summary, f"{stem}_{dataset}", caption, dataset, lines, metrics, x_label)


def _measured(summary: Summary, dataset: str, methods: list[str]) -> list[str]:
    places = [(method, key) for method in methods for key in summary.variants(dataset)]
    had = [one for one in summary.metrics if any(summary.folds(dataset, m, one, key) for m, key in places)]
    return [metric for metric in chosen_metrics(summary) if metric in had] or had[:1]


def _sensitivity(
    summary: Summary, dataset: str, method: str, parameter: str, values: dict[str, object]
) -> Figure:
    are_numbers = all(type(value) in (int, float) for value in values.values())
    x = cast(list[float], [*values.values()] if are_numbers else [*range(len(values))])
    caption = (
        f"Sensitivity of {summary.method_label(method)} to {parameter} on {summary.dataset_label(dataset)}. "
        f"{BANDS} These are test results, and were not used to choose {parameter} within the study."
    )
    lines, metrics = {method: [*map(Point, x, values)]}, _measured(summary, dataset, [*values])
    name = f"sensitivity_{method}_{parameter}_{dataset}"
    figure = sweep_figure(summary, name, caption, dataset, lines, metrics, parameter)

    def draw(canvas: Canvas) -> None:
        figure.draw(canvas)
        for axes in canvas.axes:
            if not are_numbers:
                axes.set_xticks(x, [*map(str, values.values())])
            elif 0 < LOG_SPAN * min(x) <= max(x):
                axes.set_xscale("log")

    return replace(figure, draw=draw)
