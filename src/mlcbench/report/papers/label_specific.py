"""The label-specific paper: how much rests on the threshold."""

from statistics import fmean

from mlcbench.report.blocks import Cell, Row, Section, Table
from mlcbench.report.generic import digits_for, metric_label, metric_table
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, counted, rule_options, summarise

SET_METRICS = ("hamming_loss", "micro_f1", "macro_f1", "example_f1")


def section(results: Results) -> Section:
    """The methods under one decision rule."""
    summary = summarise(results)
    metrics = [metric for metric in SET_METRICS if metric in summary.metrics]
    return Section("Label-specific features", _one_rule(summary, metrics))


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
        for pair in [*twins.items(), *((floor, floor) for floor in summary.floor)]
    ]
    columns = ["Method", *(f"{metric_label(one)} {side}" for one in metrics for side in ("own", "common"))]
    caption = (
        f"The same fits under each method's own decision rule and under a common one ({rule}), as means over "
        f"{counted(len(datasets), 'data set')}. Of these methods only CLML tunes a threshold by itself."
        + " The floor keeps its own rule."
        * bool(summary.floor)
    )
    return [Table("one_rule", caption, columns, rows, title="Under one threshold rule")] + [
        metric_table(summary, f"one_rule_{one}", f"{one} under {rule}.", one, [*twins.values()], folded=True)
        for one in metrics
    ]
