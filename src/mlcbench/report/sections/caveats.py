"""What is missing from the results, and what in them is not the real thing."""

from collections import Counter, defaultdict
from typing import NamedTuple

from mlcbench.report.blocks import Badge, Block, Note, Section, Table
from mlcbench.report.results import Results
from mlcbench.report.summary import MARKED_NATURES, Summary, counted, summarise


class Hole(NamedTuple):
    """The runs of one method that gave no result, for one reason."""

    status: Badge
    method: str
    data: str
    runs: int
    reason: str


def holes(summary: Summary) -> list[Hole]:
    """Failures before refusals."""
    places: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for (dataset, variant, method), runs in summary.runs.items():
        for run in (run for run in runs if run["status"] != "ok"):
            cause = run["status"], summary.method_label(method), run["reason"] or "no reason was recorded"
            places[cause][summary.dataset_label(dataset, variant)] += 1
    found = [Hole(Badge(s), method, "; ".join(n), n.total(), why) for (s, method, why), n in places.items()]
    return sorted(found, key=lambda hole: hole.status == "declined")


def slice_notice(results: Results) -> str:
    """What part of its study a slice is; empty for a whole study."""
    if results.study.slice is None:
        return ""
    kinds = {
        name.replace("datasets", "data sets"): share for name, share in vars(results.study.slice).items()
    }
    parts = [f"{kept} of {whole} {kind}" for kind, (kept, whole) in kinds.items() if kept < whole]
    return f"This is a slice of the study {results.study.name}: {', '.join(parts) or 'all of it'}."


def caveats(summary: Summary) -> list[str]:
    """The sentences that both the page and the terminal show."""
    datasets = summary.results.datasets
    return [f"{name} was not run. {data.not_run}" for name, data in datasets.items() if data.not_run]


def section(results: Results) -> Section:
    """Failures first, so that no one reads a ranking without them."""
    summary = summarise(results)
    found, blocks = holes(summary), list[Block]()
    if found:
        missing, runs = sum(hole.runs for hole in found), counted(results.runs.num_rows, "run")
        blocks.append(Note(f"{missing:,} of {runs} gave no result.", warning=True))
        caption = "A method declines data that it does not suit. The next run retries the other statuses."
        blocks.append(Table("holes", caption, [name.capitalize() for name in Hole._fields], found))
    blocks += [Note(text, warning=True) for text in caveats(summary)]
    for nature, words in MARKED_NATURES.items():
        if names := [name for name in summary.datasets if results.datasets[name].nature == nature]:
            blocks.append(Note(f"{words}: {', '.join(names)}.", warning=True))
    failed = any(hole.status != "declined" for hole in found)
    return Section("Failures and gaps" if failed else "Gaps and caveats", blocks)
