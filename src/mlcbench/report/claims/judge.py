"""Expand each claim into checks, run them, and give the claim its verdict."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from mlcbench.report.claims import bounds, paired, ranks, trends
from mlcbench.report.claims.case import Case, Finding, NotRun, Verdict
from mlcbench.report.claims.file import Claim, Paper, T
from mlcbench.report.results import Results
from mlcbench.report.summary import Names, Summary, summarise

# Each test, and the claim's lists that one check covers whole. It runs for each entry of the other lists.
TESTS: dict[str, tuple[Callable[[Case], Finding], set[str]]] = {
    "better": (paired.better, set()),
    "no_gain": (paired.no_gain, set()),
    "no_difference": (paired.no_difference, set()),
    "best": (paired.best, {"than"}),
    "wins_most": (paired.wins_most, {"metrics"}),
    "best_on_most": (paired.wins_most, {"metrics", "than"}),
    "differ": (ranks.differ, {"datasets"}),
    "ranks_above": (ranks.ranks_above, {"datasets"}),
    "nemenyi_above": (ranks.nemenyi_above, {"datasets"}),
    "nemenyi_tied": (ranks.nemenyi_tied, {"datasets"}),
    "trend": (trends.trend, {"than"}),
    "value": (bounds.value, set()),
    "artefact": (bounds.artefact, {"metrics"}),
    "profile": (bounds.profile, {"metrics", "than"}),
    "untestable": (
        lambda case: Finding("not run", detail=case.claim.reason),
        {"datasets", "metrics", "than"},
    ),
}


@dataclass(frozen=True)
class Check:
    """One part of a claim, and what was found."""

    case: Case
    finding: Finding
    across: bool  # whether it covers all of the claim's data sets at once


@dataclass(frozen=True)
class Judgement:
    """A claim with all its checks."""

    paper: Paper
    claim: Claim
    checks: list[Check]

    @property
    def tally(self) -> Counter[Verdict]:
        """How many checks have each verdict."""
        return Counter(check.finding.verdict for check in self.checks)

    @property
    def verdict(self) -> Verdict:
        """That of the claim as a whole."""
        tally = self.tally
        run = tally.total() - tally["not run"]
        if not run:
            return "not run"
        most = self.claim.require == "most"
        if tally["contradicted"] > (run / 2 if most else 0):
            return "contradicted"
        return "holds" if tally["holds"] > (run / 2 if most else run - 1) else "inconclusive"


def judge_claim(summary: Summary, paper: Paper, claim: Claim) -> Judgement:
    """Run every check of one of `paper`'s claims."""
    test, whole = TESTS[claim.test]
    if claim.across or claim.along == "label_count":
        whole = whole | {"datasets"}
    named = list(claim.datasets or ([] if claim.test == "untestable" else summary.ranked_datasets))

    def parts(key: str, entries: list[T]) -> list[list[T]]:
        return [entries] if key in whole or not entries else [[entry] for entry in entries]

    checks = []
    sides = parts("metrics", list[Names](claim.metrics)), parts("than", list[Names](claim.than))
    for datasets, metrics, rivals in product(parts("datasets", named), *sides):
        case = Case(summary, claim, datasets, metrics, rivals)
        try:
            if not datasets and "datasets" not in whole:
                raise NotRun("the study ranks no data set")
            finding = test(case)
        except NotRun as error:
            finding = Finding("not run", detail=str(error))
        checks.append(Check(case, finding, "datasets" in whole or not datasets))
    return Judgement(paper, claim, checks)


@lru_cache(maxsize=1)
def judge(results: Results) -> list[Judgement]:
    """Every claim of every claims file that the study names."""
    summary = summarise(results)
    return [judge_claim(summary, paper, claim) for paper in results.claims for claim in paper.claims]
