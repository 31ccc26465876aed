"""Words that say what a table's figures rest on, alike in the page, the terminal and the paper."""

from collections import Counter
from collections.abc import Iterable, Sequence

from mlcbench.report.standings import Standings
from mlcbench.report.summary import MARKED_NATURES, RESAMPLE, Summary, counted

BOOTSTRAP = (
    "On a single split, the interval is a paired bootstrap. It covers the choice of test rows only, and not "
    "other training rows or seeds."
)
MOST_VARIANTS = 4  # more are counted, and not named


def sentences(*parts: str) -> str:
    """Those that are not empty, as one text."""
    return " ".join(filter(None, parts))


def percent(share: float) -> str:
    """Such as `20%` or `12.5%`."""
    return f"{100 * share:.3g}%"


def unreal(summary: Summary, datasets: Sequence[str]) -> str:
    """Such as `1 synthetic, 2 substitute`; empty if all are real."""
    natures = Counter(summary.results.datasets[name].nature for name in datasets)
    return ", ".join(f"{count} {nature}" for nature, count in natures.items() if nature in MARKED_NATURES)


def counted_datasets(summary: Summary, datasets: Sequence[str]) -> str:
    """Such as `5 data sets (1 synthetic)`, for a figure that covers them without naming them."""
    marks = unreal(summary, datasets)
    return counted(len(datasets), "data set") + (marks and f" ({marks})")


def mean_words(summary: Summary, datasets: Iterable[str]) -> str:
    """What a cell holds on these data sets."""
    runs = (run for name in datasets for run in summary.runs_of(name, summary.methods))
    has_spread = any(run["repeat"] or run["fold"] for run in runs)
    return "mean ± standard deviation over folds" if has_spread else "results on one split"


def variants_caveat(summary: Summary, datasets: Iterable[str]) -> str:
    """Names each data set that the study has only in changed forms, which then stand for it."""
    found = []
    for name in datasets:
        if "" not in (keys := summary.variants(name)):
            named = ", ".join(keys)
            several = f"the variants {named}" if len(keys) <= MOST_VARIANTS else f"{len(keys)} variants"
            what = f"each fold is the average of {several}" if keys[1:] else f"the results are for {named}"
            found.append(f"For {summary.dataset_label(name)}, {what}.")
    return sentences(*found)


def bootstrap_caveat(summary: Summary, standings: Standings) -> str:
    """What the intervals of `standings` leave out if some rest on a bootstrap; otherwise empty."""
    samples = (summary.samples(name, standings.methods[0], standings.metric) for name in standings.datasets)
    return BOOTSTRAP if any((RESAMPLE, 0) in one for one in samples) else ""
