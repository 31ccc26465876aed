"""The methods: what each rests on, how it was set up, and what its search chose."""

import json
from collections import Counter
from typing import Any

from mlcbench.report.blocks import Block, Note, Section, Table
from mlcbench.report.results import Record, Results
from mlcbench.report.summary import Summary, listed, summarise

CAPTION = (
    "The basis is what the implementation rests on. A method that masks unknown labels leaves them out of "
    "its loss; the others take them as negative."
)


def section(results: Results) -> Section:
    summary = summarise(results)
    rows: list[list[Any]] = [
        [
            name,
            entry["method"] + ("" if entry.get("ranked", True) else ", not ranked"),
            entry["basis"],
            "masked" if entry.get("masks_unknown") else "negative",
            ", ".join(map(_value, (entry.get("decision") or {"rule": "own"}).values())),
            entry.get("candidates") or 1,
            entry.get("source") or None,
        ]
        for name, entry in results.methods.items()
    ]
    columns = ["Name", "Method", "Basis", "Unknown labels", "Decision", "Settings tried", "Source"]
    parameters: list[list[Any]] = [
        [summary.method_label(name), _settings(entry.get("params") or {})]
        for name, entry in results.methods.items()
    ]
    blocks: list[Block] = [
        Table("methods", CAPTION, columns, rows).without_empty_columns(),
        Table(
            "parameters", "Parameters, before any search", ["Method", "Parameters"], parameters, folded=True
        ),
        _chosen(summary),
    ]
    if search := results.study.get("search"):
        blocks.insert(1, Note(_search_words(search)))
    return Section("Methods", blocks)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return f"({_settings(value)})"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _settings(settings: Record) -> str:
    return ", ".join(f"{key} = {_value(value)}" for key, value in settings.items() if value is not None)


def _search_words(search: Record) -> str:
    tried = f"at most {search['budget']} settings" if search.get("budget") else "every setting of its grid"
    metric = f", by {' + '.join(listed(search['metric']))}" if search.get("metric") else ""
    return f"A search tried {tried} on each fold's training rows alone{metric}."


def _chosen(summary: Summary) -> Table:
    rows: list[list[Any]] = []
    for method in summary.methods:
        for dataset in summary.datasets:
            runs = [run for run in summary.runs_of(dataset, method) if run["status"] == "ok"]
            choices = [json.loads(run.get("chosen") or "{}") for run in runs]
            words = []
            for key in sorted({key for choice in choices for key in choice}):
                values = Counter(_value(choice.get(key, "default")) for choice in choices).most_common()
                words.append(f"{key} = " + ", ".join(f"{value} (×{times})" for value, times in values))
            if words or (runs and (summary.results.methods[method].get("candidates") or 1) > 1):
                names = [summary.method_label(method), summary.dataset_label(dataset)]
                rows.append([*names, "; ".join(words) or "the defaults"])
    caption = "What the searches chose, and on how many folds."
    return Table(
        "chosen_parameters", caption, ["Method", "Data set", "Chosen"], rows, True, "Chosen parameters"
    )
