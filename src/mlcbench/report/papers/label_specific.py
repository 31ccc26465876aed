"""The label-specific paper: MLSMOTE's number of neighbours, and how much rests on the threshold."""

from statistics import fmean

from matplotlib.axes import Axes

from mlcbench.report.blocks import Block, Canvas, Cell, Figure, Row, Section, Table
from mlcbench.report.generic import COLOURS, digits_for, method_rows, metric_label, metric_table
from mlcbench.report.results import Results
from mlcbench.report.sections.resampling import SHOWN_METRICS, controls, rows_added
from mlcbench.report.summary import Summary, counted, direction, rule_options, summarise

RANKING_METRICS = ("average_precision", "ranking_loss")
FEWEST_STEPS = 3


def section(results: Results) -> Section:
    """The sweeps of MLSMOTE's k, and the methods under one decision rule."""
    summary = summarise(results)
    metrics = [metric for metric in SHOWN_METRICS if metric in summary.metrics]
    blocks = [block for steps in _sweeps(summary) for block in _sweep(summary, steps, metrics)]
    blocks += _one_rule(summary, [metric for metric in metrics if metric not in RANKING_METRICS])
    return Section("Imbalance and label-specific features", blocks)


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
    control = controls(summary).get(steps[min(steps)])
    datasets = [name for name in summary.datasets if summary.finished_runs(name, [*steps.values()])]
    if not datasets or not metrics:
        return []
    ks = ({control: "none"} if control else {}) | {method: str(k) for k, method in steps.items()}
    rows: list[Row] = [
        [summary.dataset_label(dataset), ks[method], rows_added(summary, dataset, method), *row]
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
    return [figure, Table("mlsmote_sweep", caption, columns, rows, True, "The MLSMOTE sweep in figures")]


def _one_rule(summary: Summary, metrics: list[str]) -> list[Table]:
    """Each method under its own rule, beside its twin under the rule that most of them were also given."""
    entries = summary.results.methods
    by_rule: dict[str, dict[str, str]] = {}
    for own, twin in summary.twins(summary.family("label_specific"), "decision"):
        if entries[own].decision.rule == "own":
            words = ", ".join(
                f"{key}: {value}" for key, value in rule_options(entries[twin].decision).items()
            )
            by_rule.setdefault(words, {})[own] = twin
    rule, twins = max(by_rule.items(), key=lambda item: len(item[1]), default=("", {}))
    names = [*twins, *twins.values()]
    datasets = [name for name in summary.datasets if summary.mean(name, names, metrics) is not None]
    if len(twins) < 2 or not datasets:
        return []

    def mean(method: str, metric: str) -> Cell:
        value = fmean(summary.mean(dataset, method, metric) or 0.0 for dataset in datasets)
        return Cell(value, digits=digits_for(metric))

    rows: list[Row] = [
        [summary.method_label(pair[0]), *(mean(name, metric) for metric in metrics for name in pair)]
        for pair in twins.items()
    ]
    columns = ["Method", *(f"{metric_label(one)} {side}" for one in metrics for side in ("own", "common"))]
    caption = (
        f"The same fits under each method's own decision rule and under a common one ({rule}), as means over "
        f"{counted(len(datasets), 'data set')}. Of these methods only CLML tunes a threshold by itself."
    )
    return [Table("one_rule", caption, columns, rows, title="Under one threshold rule")] + [
        metric_table(summary, f"one_rule_{one}", f"{one} under {rule}.", one, [*twins.values()], folded=True)
        for one in metrics
    ]
