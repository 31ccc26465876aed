"""What is missing from the results, and what in them cannot be taken at face value."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mlcbench.report.blocks import Badge, Block, Note, Section, Table
from mlcbench.report.doubts import doubts
from mlcbench.report.results import Results
from mlcbench.report.summary import MARKED_NATURES, Summary, counted, summarise

MOST_OPEN = 20  # rows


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
        expected = ("ok", "declined") if method in summary.floor else ("ok",)
        for run in (run for run in runs if run["status"] not in expected):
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
    sentences = []
    for name, data in summary.results.datasets.items():
        label = summary.dataset_label(name)
        if data.not_run:
            sentences.append(f"{name} was not run. {data.not_run}")
        if data.leaked_rows:
            sentences.append(
                f"On {label}, the split tests {counted(data.leaked_rows, 'row')} with the features of a "
                "training row. That flatters methods that memorise."
            )
        if data.leaks:
            features = "; ".join(f"{feature}, which {reason}" for feature, reason in data.leaks.items())
            sentences.append(f"Left out of the features of {label}: {features}.")
    return [*sentences, *_other_splits(summary)]


def _other_splits(summary: Summary) -> Iterator[str]:
    """Name the data sets whose tested rows are not those that their makers set apart."""
    facts = {summary.dataset_label(name): summary.results.datasets[name] for name in summary.datasets}
    pooled = [name for name, data in facts.items() if data.figure("test_rows") and data.split.kind != "given"]
    if pooled:
        yield (
            f"On {'; '.join(pooled)}, the data's own training and test parts were pooled and divided anew, "
            "so the scores are not those of the test part. The split {kind: given} keeps the parts."
        )
    if replaced := [name for name, data in facts.items() if data.replaces_published and name not in pooled]:
        yield f"On {'; '.join(replaced)}, the study's split replaces the published one."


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
    rows = doubts(summary)
    caption = (
        "A method may be badly set up for this data, or there is little to learn. Beating it says little."
    )
    columns, title = ["Sign", "Method", "Data set", "Figures"], f"Weak results: {len(rows)}"
    blocks.append(Table("weak_results", caption, columns, rows, len(rows) > MOST_OPEN, title))
    for nature, words in MARKED_NATURES.items():
        if names := [name for name in summary.datasets if results.datasets[name].nature == nature]:
            blocks.append(Note(f"{words}: {', '.join(names)}.", warning=True))
    failed = any(hole.status != "declined" for hole in found)
    return Section("Failures and gaps" if failed else "Gaps and caveats", blocks)
