"""What resampling gains, how much rests on the threshold, and which features the labels share."""

import json
from statistics import fmean
from typing import Any

from mlcbench.report.blocks import Block, Cell, Section, Table
from mlcbench.report.generic import digits_for, metric_label, metric_table
from mlcbench.report.leading_features import feature_blocks
from mlcbench.report.resampling_effects import gain_blocks, sweep_blocks
from mlcbench.report.results import Record, Results
from mlcbench.report.standings import ranked
from mlcbench.report.summary import Summary, counted, summarise

SET_METRICS = ("hamming_loss", "micro_f1", "macro_f1", "example_f1")
PAPER_METRICS = ("average_precision", "ranking_loss", *SET_METRICS)


def section(results: Results) -> Section | None:
    summary = summarise(results)
    metrics = [metric for metric in PAPER_METRICS if metric in summary.metrics]
    family = results.family("label_specific")
    leaders = [name for name in ranked(results.methods) if name in family]
    blocks: list[Block] = []
    if metrics:
        plain = {_setting(e, "resample"): name for name, e in results.methods.items() if not _resampler(e)}
        controls = {name: plain.get(_setting(e, "resample")) for name, e in results.methods.items()}
        pairs = [(name, controls[name]) for name in ranked(results.methods)]
        blocks += gain_blocks(summary, [(a, b) for a, b in pairs if b and a != b], metrics)
        for number, steps in enumerate(_sweeps(results.methods)):
            suffix = f"_{number + 1}" if number else ""
            blocks += sweep_blocks(
                summary, f"mlsmote_sweep{suffix}", steps, controls[steps[min(steps)]], metrics
            )
    blocks += _one_rule(summary, family, [metric for metric in metrics if metric in SET_METRICS])
    blocks += feature_blocks(summary, leaders)
    return Section("Imbalance and label-specific features", blocks) if blocks else None


def _resampler(entry: Record) -> Record:
    setting = entry["params"].get("resample") or {}
    return {"method": setting} if isinstance(setting, str) else setting


def _setting(entry: Record, *ignored: str) -> str:
    """Equal for entries that differ only in what is ignored. mlsmote_clml is clml with a resampler."""
    parts = {
        "method": entry["method"].removeprefix("mlsmote_"),
        "params": {key: value for key, value in entry["params"].items() if key != "resample"},
        "resample": _resampler(entry),
        "decision": entry.get("decision"),
        "candidates": entry.get("candidates"),
    }
    return json.dumps({key: part for key, part in parts.items() if key not in ignored}, sort_keys=True)


def _sweeps(methods: dict[str, Record]) -> list[dict[int, str]]:
    """Groups of three or more entries that differ only in MLSMOTE's k."""
    groups: dict[str, dict[int, str]] = {}
    for name, entry in methods.items():
        resampler = _resampler(entry)
        if resampler.get("method") == "mlsmote" and "k" in resampler:
            key = _setting(entry, "resample") + json.dumps(resampler | {"k": None}, sort_keys=True)
            groups.setdefault(key, {})[resampler["k"]] = name
    return [dict(sorted(steps.items())) for steps in groups.values() if len(steps) > 2]


def _one_rule(summary: Summary, family: list[str], metrics: list[str]) -> list[Block]:
    """Each method under its own rule, beside its twin under the rule that most of them were also given."""
    entries = {name: summary.results.methods[name] for name in family}
    rules = {name: entry.get("decision") or {"rule": "own"} for name, entry in entries.items()}
    own = {_setting(entries[name], "decision"): name for name in family if rules[name]["rule"] == "own"}
    by_rule: dict[str, dict[str, str]] = {}
    for name in family:
        twin = own.get(_setting(entries[name], "decision"))
        if twin and rules[name]["rule"] != "own":
            words = ", ".join(f"{key}: {value}" for key, value in sorted(rules[name].items(), reverse=True))
            by_rule.setdefault(words, {})[twin] = name
    rule, twins = max(by_rule.items(), key=lambda item: len(item[1]), default=("", {}))
    datasets = [
        dataset
        for dataset in summary.datasets
        if all(summary.mean(dataset, n, m) is not None for n in (*twins, *twins.values()) for m in metrics)
    ]
    if len(twins) < 2 or not metrics or not datasets:
        return []

    def mean(method: str, metric: str) -> Cell:
        value = fmean(summary.mean(dataset, method, metric) or 0.0 for dataset in datasets)
        return Cell(value, digits=digits_for(metric))

    rows: list[list[Any]] = [
        [summary.method_label(pair[0]), *(mean(name, metric) for metric in metrics for name in pair)]
        for pair in twins.items()
    ]
    columns = [f"{metric_label(metric)} {side}" for metric in metrics for side in ("own", "common")]
    caption = (
        f"The same fits under each method's own decision rule and under a common one ({rule}), as means over "
        f"{counted(len(datasets), 'data set')}. Of these methods only CLML tunes a threshold by itself."
    )
    overview = Table("one_rule", caption, ["Method", *columns], rows, title="Under one threshold rule")
    return [
        overview,
        *(
            metric_table(
                summary,
                f"one_rule_{metric}",
                f"{metric} under {rule}.",
                metric,
                [*twins.values()],
                folded=True,
            )
            for metric in metrics
        ),
    ]
