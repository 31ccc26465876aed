"""What a resampler changes: each resampled method against the same method without it."""

from math import ceil

from matplotlib.axes import Axes

from mlcbench.report.blocks import Block, Canvas, Cell, Figure, Note, Row, Section, Table
from mlcbench.report.generic import COLOURS, effect_cell, method_rows, metric_label, number_cell, panels
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, direction, summarise

SHOWN_METRICS = ("average_precision", "ranking_loss", "hamming_loss", "micro_f1", "macro_f1", "example_f1")
FEWEST_STEPS = 3  # of a sweep
CAPTION = "Positive is better, for a loss too. The 95% intervals are paired by fold."


def _controls(summary: Summary) -> dict[str, str]:
    """For each resampled entry that has one, the entry that differs only in having no resampler."""
    resampled = [name for name, entry in summary.results.methods.items() if entry.params.get("resample")]
    return {
        a: b for a, b in summary.twins(summary.methods, "resample") if b not in resampled and a in resampled
    }


def _rows_added(summary: Summary, dataset: str, method: str) -> Cell | None:
    """Rows added less rows dropped, in an average fold."""
    added = summary.run_mean(dataset, method, "rows_added")
    return number_cell(added - summary.run_mean(dataset, method, "rows_dropped"), 0)


def section(results: Results) -> Section:
    """The gain of each ranked method that resamples; then any sweeps of MLSMOTE's k."""
    summary = summarise(results)
    metrics = [metric for metric in SHOWN_METRICS if metric in summary.metrics]
    pairs = [pair for pair in _controls(summary).items() if metrics and pair[0] in summary.ranked_methods]
    gains = [block for pair in pairs for block in _gains(summary, pair, metrics)]
    return Section(
        "Resampling", gains + [b for steps in _sweeps(summary) for b in _sweep(summary, steps, metrics)]
    )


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
        imbalance, added = Cell(mean_ir[dataset], digits=1), _rows_added(summary, dataset, pair[0])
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


def _sweeps(summary: Summary) -> list[dict[int, str]]:
    """Groups of entries that differ only in MLSMOTE's k, each by its k."""
    resamplers = {
        name: setting
        for name, entry in summary.results.methods.items()
        if isinstance(setting := entry.params.get("resample"), dict)
        if setting.get("method") == "mlsmote" and "k" in setting
    }
    groups = {name: {setting["k"]: name} for name, setting in resamplers.items()}
    for a, b in summary.twins(list(resamplers), "resample"):
        if resamplers[a] | {"k": None} == resamplers[b] | {"k": None}:
            groups[a][resamplers[b]["k"]] = b
    distinct = dict.fromkeys(tuple(sorted(steps.items())) for steps in groups.values())
    return [dict(steps) for steps in distinct if len(steps) >= FEWEST_STEPS]


def _sweep(summary: Summary, steps: dict[int, str], metrics: list[str]) -> list[Block]:
    control = _controls(summary).get(steps[min(steps)])
    datasets = [name for name in summary.datasets if summary.finished_runs(name, [*steps.values()])]
    if not datasets or not metrics:
        return []
    ks = ({control: "none"} if control else {}) | {method: str(k) for k, method in steps.items()}
    rows: list[Row] = [
        [
            summary.dataset_label(dataset),
            ks.get(method, summary.method_label(method)),
            _rows_added(summary, dataset, method),
            *row,
        ]
        for dataset in datasets
        for method, row in method_rows(summary, dataset, list(ks), metrics)
    ]

    def draw_panel(axes: Axes, dataset: str, metric: str) -> None:
        means = {k: v for k, name in steps.items() if (v := summary.mean(dataset, name, metric)) is not None}
        axes.plot([*means], [*means.values()], color=COLOURS[0], marker="o", markersize=3)
        axes.locator_params(axis="y", nbins=3)
        if control and (level := summary.mean(dataset, control, metric)) is not None:
            axes.axhline(level, color="0.35", linestyle="--", linewidth=1)
            leads = {k: summary.difference(dataset, steps[k], control, metric) for k in means}
            bounds = {k: lead.interval for k, lead in leads.items() if lead and lead.interval}
            low, high = ([level + direction(metric) * ends[i] for ends in bounds.values()] for i in (0, 1))
            axes.fill_between([*bounds], low, high, color=COLOURS[0], alpha=0.15, linewidth=0)

    def draw(canvas: Canvas) -> None:
        grid = canvas.subplots(len(metrics), len(datasets), sharex=True, squeeze=False)
        for row, metric in zip(grid, metrics, strict=True):
            row[0].set_ylabel(metric_label(metric))
            for axes, dataset in zip(row, datasets, strict=True):
                draw_panel(axes, dataset, metric)
        canvas.align_ylabels(grid[:, 0])
        for top, bottom, dataset in zip(grid[0], grid[-1], datasets, strict=True):
            top.set_title(summary.dataset_label(dataset))
            bottom.set(xlabel="MLSMOTE's neighbours, k", xticks=[*steps][:: 1 + len(steps) // 12])

    caption = (
        "Each metric against MLSMOTE's number of neighbours. The line is flat where k is past the number of "
        "rows that the minority labels have."
    )
    if control:
        caption += (
            f" The dashed line is {summary.method_label(control)}, without resampling. The band is the "
            "paired 95% interval of the difference from it: where it covers the line, no effect is shown."
        )
    figure = Figure("mlsmote_sweep", caption, draw, (2.2 * len(datasets) + 0.6, 1.4 * len(metrics) + 0.6))
    columns = ["Data set", "k", "Rows added", *map(metric_label, metrics)]
    caption = "Mean ± standard deviation over folds, the best in bold."
    inert = [summary.dataset_label(name) for name in datasets if _is_inert(summary, name, steps, metrics)]
    warning = (
        f"On {', '.join(inert)} every k gives the same results, so the sweep says nothing about k there."
    )
    caption += f" {warning}" * bool(inert)
    table = Table("mlsmote_sweep", caption, columns, rows, True, "The MLSMOTE sweep in figures")
    return [Note(warning, warning=True), figure, table] if inert else [figure, table]


def _is_inert(summary: Summary, dataset: str, steps: dict[int, str], metrics: list[str]) -> bool:
    first, *others = ([summary.folds(dataset, name, metric) for metric in metrics] for name in steps.values())
    return all(other == first for other in others)
