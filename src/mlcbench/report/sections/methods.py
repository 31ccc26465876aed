"""The methods: what each rests on, how it was set up, and what its search chose."""

import json
from collections import Counter

from mlcbench.report.blocks import Block, Entry, Note, Row, Section, Table
from mlcbench.report.facts import Options, SearchFacts
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, rule_options, summarise

CAPTION = (
    "The basis is what the implementation rests on. A method that masks unknown labels leaves them out of "
    "its loss; the others take them as negative."
)


def section(results: Results) -> Section:
    """A row for each method entry, the study's search, and the parameters before and after it."""
    summary = summarise(results)
    rows: list[dict[str, Entry]] = [
        {
            "Name": name,
            "Method": entry.method
            + (", the floor" if entry.floor else "" if entry.ranked else ", not ranked"),
            "Basis": entry.basis,
            "Unknown labels": "masked" if entry.masks_unknown else "negative",
            "Decision": ", ".join(map(_value, rule_options(entry.decision).values())),
            "Settings tried": entry.candidates,
            "Source": entry.source or None,
        }
        for name, entry in results.methods.items()
    ]
    blocks: list[Block] = [Table.of("methods", CAPTION, rows)]
    if results.study.search or any(entry.grid for entry in results.methods.values()):
        search, rank_by = results.study.search or SearchFacts(), results.study.rank_by
        tried = f"at most {search.budget} settings" if search.budget else "every setting of its grid"
        metric = f", by {rank_by} wherever the method's output gives it" if rank_by else ""
        metric = f", by {' + '.join(search.metrics)}" if search.metrics else metric
        blocks.append(Note(f"A search tried {tried} on each fold's training rows alone{metric}."))
    params: list[Row] = []
    for name, entry in results.methods.items():
        params.append([label := summary.method_label(name), _settings(entry.params)])
        for dataset, apart in entry.by_dataset.items():
            if dataset not in summary.datasets:
                continue
            changed = {key: value for key, value in apart.params.items() if value != entry.params.get(key)}
            tuning = f"a search of {apart.candidates} settings" if apart.grid else "no search"
            params.append(
                [
                    f"{label}, on {summary.dataset_label(dataset)}",
                    "; ".join(filter(None, (_settings(changed), tuning))),
                ]
            )
    blocks.append(
        Table("parameters", "Parameters, before any search", ["Method", "Parameters"], params, True)
    )
    return Section("Methods", [*blocks, _chosen(summary)])


def _value(value: object) -> str:
    if isinstance(value, dict):
        return f"({_settings(value)})"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _settings(settings: Options) -> str:
    return ", ".join(f"{key} = {_value(value)}" for key, value in settings.items() if value is not None)


def _chosen(summary: Summary) -> Table:
    rows: list[Row] = []
    for method, entry in summary.results.methods.items():
        for dataset in summary.datasets:
            choices = [json.loads(run["chosen"] or "{}") for run in summary.finished_runs(dataset, method)]
            words = []
            for key in sorted({key for choice in choices for key in choice}):
                values = Counter(_value(choice.get(key, "default")) for choice in choices).most_common()
                words.append(f"{key} = " + ", ".join(f"{value} (×{times})" for value, times in values))
            if words or (choices and entry.on(dataset).candidates > 1):
                names = [summary.method_label(method), summary.dataset_label(dataset)]
                rows.append([*names, "; ".join(words) or "the defaults"])
    caption, columns = "What the searches chose, and on how many folds.", ["Method", "Data set", "Chosen"]
    return Table("chosen_parameters", caption, columns, rows, True, "Chosen parameters")
