"""What a resampler changes: each resampled method against the same method without it."""

from math import ceil

from mlcbench.report.blocks import Block, Canvas, Cell, Figure, Row, Section, Table
from mlcbench.report.generic import COLOURS, effect_cell, number_cell, panels
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, summarise

SHOWN_METRICS = ("average_precision", "ranking_loss", "hamming_loss", "micro_f1", "macro_f1", "example_f1")
CAPTION = "Positive is better, for a loss too. The 95% intervals are paired by fold."


def controls(summary: Summary) -> dict[str, str]:
    """For each resampled entry that has one, the entry that differs only in having no resampler."""
    resampled = [name for name, entry in summary.results.methods.items() if entry.params.get("resample")]
    return {
        a: b for a, b in summary.twins(summary.methods, "resample") if b not in resampled and a in resampled
    }


def rows_added(summary: Summary, dataset: str, method: str) -> Cell | None:
    """Rows added less rows dropped, in an average fold."""
    added = summary.run_mean(dataset, method, "rows_added")
    return number_cell(added - summary.run_mean(dataset, method, "rows_dropped"), 0)


def section(results: Results) -> Section:
    """The gain of each ranked method that resamples, the most imbalanced data first."""
    summary = summarise(results)
    metrics = [metric for metric in SHOWN_METRICS if metric in summary.metrics]
    pairs = [pair for pair in controls(summary).items() if metrics and pair[0] in summary.ranked_methods]
    return Section("Resampling", [block for pair in pairs for block in _gains(summary, pair, metrics)])


def _gains(summary: Summary, pair: tuple[str, str], metrics: list[str]) -> list[Block]:
    mean_ir = {name: summary.results.datasets[name].figure("mean_ir") or 0.0 for name in summary.datasets}
    every = {
        dataset: [summary.difference(dataset, *pair, metric) for metric in metrics]
        for dataset in sorted(mean_ir, key=lambda name: -mean_ir[name])
    }
    leads = {dataset: row for dataset, row in every.items() if row[0]}
    name, title = (
        f"resampling_gain_{pair[0]}",
        "The lead of {} over {}".format(*map(summary.method_label, pair)),
    )
    rows: list[Row] = []
    for dataset, row in leads.items():
        imbalance, added = Cell(mean_ir[dataset], digits=1), rows_added(summary, dataset, pair[0])
        rows.append([summary.dataset_label(dataset), imbalance, added, *map(effect_cell, row)])
    table = Table(name, CAPTION, ["Data set", "MeanIR", "Rows added", *metrics], rows, len(rows) > 1, title)
    labels = [f"{summary.dataset_label(dataset)} ({mean_ir[dataset]:.0f})" for dataset in leads]

    def draw(canvas: Canvas) -> None:
        for place, axes in enumerate(panels(canvas, len(metrics))):
            axes.axvline(0, color="0.35", linewidth=1)
            for y, row in enumerate(leads.values()):
                if lead := row[place]:
                    colour = {1: COLOURS[0], -1: COLOURS[1], 0: "0.5"}[lead.sign]
                    axes.plot(lead.interval or [lead.value] * 2, [y, y], color=colour)
                    axes.plot(lead.value, y, color=colour, marker="o", markersize=4)
            axes.set_yticks(range(len(leads)), labels if place % 3 == 0 else [""] * len(leads))
            axes.set(xlabel=f"lead in {metrics[place]}", ylim=(len(leads) - 0.5, -0.5))
            axes.locator_params(axis="x", nbins=4)
        canvas.suptitle(f"{title}, by data set (MeanIR)")

    size = (8.5, ceil(len(metrics) / 3) * (0.22 * len(leads) + 0.8) + 0.4)
    figure = Figure(name, f"{title}. {CAPTION} Grey ones include zero.", draw, size)
    return [figure, table] if len(rows) > 1 else [table]
