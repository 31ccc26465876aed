"""What a test of a claim is given, and what it gives back."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from mlcbench.evaluate.significance import ALPHA, Effect
from mlcbench.report.claims.file import Claim, Steps
from mlcbench.report.facts import DatasetFacts
from mlcbench.report.summary import (
    RESAMPLE,
    Folds,
    Names,
    Summary,
    combine,
    direction,
    joined,
    listed,
    mean_of,
)

Verdict: TypeAlias = Literal[
    "holds", "mostly holds", "inconclusive", "not seen in our reconstruction", "not seen on substitute data",
    "contradicted", "not run",
]  # fmt: skip
RECONSTRUCTION: Verdict = "not seen in our reconstruction"
ON_SUBSTITUTE: Verdict = "not seen on substitute data"
BY_SIGN: dict[int, Verdict] = {1: "holds", 0: "inconclusive", -1: "contradicted"}


class NotRun(Exception):
    """The results that a check needs are missing. The message says which."""


@dataclass(frozen=True)
class Finding:
    """What one check found, the kind of evidence that it rests on, and any counts or reasons."""

    verdict: Verdict
    effect: Effect | None = None
    evidence: str = ""
    detail: str = ""
    agrees: bool | None = None  # for a claimed lead, whether the means point that way, clearly or not


def by_sign(effect: Effect, evidence: str, detail: str, wanted: int = 1) -> Finding:
    """The finding on a claim that `effect` has the sign `wanted`."""
    return Finding(BY_SIGN[wanted * effect.sign], effect, evidence, detail, wanted * effect.value > 0)


@dataclass(frozen=True)
class Case:
    """One check of a claim: the part of its data sets, metrics and rivals that the check covers."""

    summary: Summary
    claim: Claim
    datasets: list[str]
    metrics: list[Names]
    rivals: list[Names]
    alpha: float = ALPHA

    def methods(self) -> list[str]:
        """Every method that the check looks at."""
        along = self.claim.along
        steps = along.methods if isinstance(along, Steps) else ()
        sides = [self.claim.method, *self.rivals, self.claim.among, steps]
        return list(dict.fromkeys(name for side in sides for name in listed(side)))

    def comparisons(self) -> int:
        """How many chances noise has to contradict this check."""
        test = self.claim.test
        if test.startswith("nemenyi"):  # its critical difference already allows for every pair, both ways
            return 1
        rivals = len(self.rivals) or (len(self.claim.among) - 1 if test == "ranks_above" else 1)
        cells = len(self.datasets) * len(self.metrics) if test in ("wins_most", "best_on_most") else 1
        return rivals * cells * (2 if test == "no_difference" else 1)

    def is_whole(self) -> bool:
        """False if the study is a slice that may lack some of the runs that the claim is about."""
        results = self.summary.results
        if (part := results.study.slice) is None:
            return True
        named = bool(self.claim.datasets) and set(self.datasets) <= results.datasets.keys()
        return (
            all(share.kept == share.whole for share in (part.folds, part.variants))
            and (named or part.datasets.kept == part.datasets.whole)
            and set(self.methods()) <= results.methods.keys()
        )

    def effect(self, samples: Folds, variant: str | None) -> tuple[Effect, str]:
        """The mean of a series on this check's data set, and what its interval rests on."""
        effect = self.summary.effect(self.datasets[0], samples, variant, self.alpha)
        over = "bootstrap over test rows" if (RESAMPLE, 0) in samples else "interval over folds"
        return effect, over if effect.interval else "one split, no interval"

    def require_data(self, dataset: str) -> DatasetFacts:
        """The facts of a data set that was read."""
        entry = self.summary.results.datasets.get(dataset)
        if entry is None:
            raise NotRun(f"{dataset} is not in this study")
        if entry.not_run:
            raise NotRun(f"the files of {dataset} were not supplied")
        return entry

    def require_method(self, name: str) -> None:
        """Insist on an entry of the study itself: the added floor decides no claim."""
        if name not in self.summary.methods or name in self.summary.floor:
            raise NotRun(f"{name} is not in this study")

    def require_runs(self, dataset: str, method: Names, variant: str | None) -> None:
        """Insist on every fold: those that happened to finish are no fair sample."""
        self.require_data(dataset)
        keys = self.summary.variants(dataset, variant)
        if not keys:
            raise NotRun(f"{dataset} has no variant {variant!r} in this study")
        for name in listed(method):
            self.require_method(name)
            for key in keys:
                place = self.summary.dataset_label(dataset, key)
                runs = self.summary.runs_of(dataset, name, key)
                if not runs:
                    raise NotRun(f"this study does not run {name} on {place}")
                if stopped := next((run for run in runs if run["status"] != "ok"), None):
                    raise NotRun(f"{name} on {place}: {stopped['status']}")

    def folds(self, dataset: str, method: Names, metric: Names, variant: str | None) -> Folds:
        """As `Summary.samples`, but every fold must be there."""
        self.require_runs(dataset, method, variant)
        if values := self.summary.samples(dataset, method, metric, variant):
            return values
        raise NotRun(f"{joined(method)} has no {joined(metric)} on {dataset}")

    def lead(self, dataset: str, method: Names, metric: Names, variant: str | None) -> Folds:
        """The lead over the strongest of this check's rivals, or with none the merit. Positive is better."""
        sign, own = direction(metric), self.folds(dataset, method, metric, variant)
        rivals = [self.folds(dataset, rival, metric, variant) for rival in self.rivals]
        leads = [combine([own, rival], (sign, -sign)) for rival in rivals] or [combine([own], [sign])]
        if not all(leads):
            raise NotRun(f"no fold of {dataset} has {joined(metric)} for both sides")
        return min(leads, key=mean_of)

    def leads_by_dataset(self) -> tuple[dict[str, list[float]], str]:
        """The mean lead on each metric, for the data sets that have them all; and a note on the others."""
        leads, reasons = {}, {}
        for dataset in self.datasets:
            try:
                folds = [
                    self.lead(dataset, self.claim.method, metric, self.claim.variant)
                    for metric in self.metrics
                ]
                leads[dataset] = list(map(mean_of, folds))
            except NotRun as error:
                reasons[dataset] = str(error)
        if not leads:
            raise NotRun(next(iter(reasons.values()), "the study ranks no data set"))
        return leads, f"; without {', '.join(reasons)}" if reasons else ""
