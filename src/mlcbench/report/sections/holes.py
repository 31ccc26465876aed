"""What is missing from the results, and what in them is not the real thing."""

from collections import Counter, defaultdict
from typing import Any

from mlcbench.report.blocks import Badge, Block, Note, Section, Table
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, counted, summarise

NATURES = {
    "synthetic": "Synthetic data, whose results say nothing about real data",
    "substitute": "Substitute data, whose results are not comparable with those on the original",
}


def hole_rows(summary: Summary) -> list[list[Any]]:
    """Status, method, data sets, number of runs and reason; failures before refusals."""
    places: dict[tuple[str, str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    for (dataset, variant, method), runs in summary.runs.items():
        for run in runs:
            if run["status"] != "ok":
                places[run["status"], method, run["reason"] or "no reason was recorded"][
                    dataset, variant
                ] += 1
    return [
        [
            Badge(status),
            summary.method_label(method),
            "; ".join(summary.dataset_label(*place) for place in counts),
            counts.total(),
            reason,
        ]
        for (status, method, reason), counts in sorted(
            places.items(), key=lambda hole: hole[0][0] == "declined"
        )
    ]


def not_run_notes(summary: Summary) -> list[Note]:
    return [
        Note(f"{name} was not run. {entry['not_run']}", warning=True)
        for name, entry in summary.results.datasets.items()
        if entry.get("not_run")
    ]


def section(results: Results) -> Section:
    summary = summarise(results)
    holes = hole_rows(summary)
    blocks: list[Block] = []
    if holes:
        missing, runs = sum(row[3] for row in holes), counted(results.runs.num_rows, "run")
        blocks.append(Note(f"{missing:,} of {runs} gave no result.", warning=True))
        caption = "A method declines data that it does not suit. The next run retries the other statuses."
        blocks.append(Table("holes", caption, ["Status", "Method", "Data", "Runs", "Reason"], holes))
    blocks += not_run_notes(summary)
    for nature, words in NATURES.items():
        if names := [name for name in summary.datasets if results.datasets[name].get("nature") == nature]:
            blocks.append(Note(f"{words}: {', '.join(names)}.", warning=True))
    failed = any(row[0] != "declined" for row in holes)
    return Section("Failures and gaps" if failed else "Gaps and caveats", blocks)
