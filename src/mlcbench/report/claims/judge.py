"""Expand each claim into checks, run them, and give the claim its verdict."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

from mlcbench.evaluate.significance import ALPHA
from mlcbench.report.claims import bounds, paired, ranks, trends
from mlcbench.report.claims.case import ON_SUBSTITUTE, RECONSTRUCTION, Case, Finding, NotRun, Verdict
from mlcbench.report.claims.file import Claim, Paper, T
from mlcbench.report.facts import NO_VERDICT
from mlcbench.report.results import Results
from mlcbench.report.summary import MARKED_BASES, MARKED_NATURES, Names, Summary, summarise


def _untestable(case: Case) -> Finding:
    raise NotRun(case.claim.reason)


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
    "untestable": (_untestable, {"datasets", "metrics", "than"}),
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
        tally, most = self.tally, self.claim.require == "most"
        run = tally.total() - tally["not run"]
        if not run:
            return "not run"
        if tally["contradicted"] > (run / 2 if most else 0):
            return "contradicted"
        if tally["holds"] > run / 2:
            return "holds" if most or tally["holds"] == run else "mostly holds"
        if tally[ON_SUBSTITUTE] + tally[RECONSTRUCTION] > tally["holds"]:
            return max(ON_SUBSTITUTE, RECONSTRUCTION, key=tally.__getitem__)
        return "inconclusive"


def judge_claim(summary: Summary, paper: Paper, claim: Claim) -> Judgement:
    """Run every check of one of `paper`'s claims."""
    test, whole = TESTS[claim.test]
    if claim.across or claim.along == "label_count":
        whole = whole | {"datasets"}
    named = list(claim.datasets or ([] if claim.test == "untestable" else summary.ranked_datasets))

    def parts(key: str, entries: list[T]) -> list[list[T]]:
        return [entries] if key in whole or not entries else [[entry] for entry in entries]

    sides = parts("metrics", list[Names](claim.metrics)), parts("than", list[Names](claim.than))
    cases = [Case(summary, claim, *part) for part in product(parts("datasets", named), *sides)]
    comparisons = sum(case.comparisons() for case in cases)
    withheld = claim.test != "untestable" and not all(case.is_whole() for case in cases)
    checks = []
    for case in cases:
        try:
            if withheld:
                raise NotRun(NO_VERDICT)
            if not case.datasets and "datasets" not in whole:
                raise NotRun("the study ranks no data set")
            finding = _weighed(test, case, comparisons)
        except NotRun as error:
            finding = Finding("not run", detail=str(error))
        checks.append(Check(case, finding, "datasets" in whole or not case.datasets))
    return Judgement(paper, claim, checks)


def _weighed(test: Callable[[Case], Finding], case: Case, comparisons: int) -> Finding:
    """A contradiction stands only on the paper's own data and methods, and if no comparison of many
    could give it by chance. Holding needs no such allowance, since all or most checks must hold."""
    finding, results = test(case), case.summary.results
    if finding.verdict != "contradicted":
        return finding
    natures = {data.nature for name, data in results.datasets.items() if name in case.datasets}
    if case.claim.substitute or natures & MARKED_NATURES.keys():
        return replace(finding, verdict=ON_SUBSTITUTE)
    if any(results.methods[name].basis in MARKED_BASES for name in case.methods()):
        return replace(finding, verdict=RECONSTRUCTION)
    if comparisons == 1:
        return finding
    strict = test(replace(case, alpha=ALPHA / comparisons))
    verdict: Verdict = "contradicted" if strict.verdict == "contradicted" else "inconclusive"
    detail = f"{strict.detail}; allowing for {comparisons} comparisons".removeprefix("; ")
    return replace(strict, verdict=verdict, detail=detail)


@lru_cache(maxsize=1)
def judge(results: Results) -> list[Judgement]:
    """Every claim of every claims file that the study names."""
    summary = summarise(results)
    return [judge_claim(summary, paper, claim) for paper in results.claims for claim in paper.claims]
