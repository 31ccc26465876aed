"""What a test of a claim is given, and what it gives back."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from mlcbench.evaluate.significance import Effect
from mlcbench.report.claims.file import Claim, Steps
from mlcbench.report.facts import DatasetFacts
from mlcbench.report.summary import Folds, Names, Summary, combine, direction, joined, listed

Verdict: TypeAlias = Literal["holds", "contradicted", "inconclusive", "not run"]
BY_SIGN: dict[int, Verdict] = {1: "holds", 0: "inconclusive", -1: "contradicted"}
MEANS_ONLY = "means only"


class NotRun(Exception):
    """The results that a check needs are missing. The message says which."""


@dataclass(frozen=True)
class Finding:
    """What one check found, the kind of evidence that it rests on, and any counts or reasons."""

    verdict: Verdict
    effect: Effect | None = None
    evidence: str = ""
    detail: str = ""


def over_folds(effect: Effect) -> str:
    """The evidence behind an effect that `Summary.effect` gave."""
    return "interval over folds" if effect.interval else "one split, no interval"


@dataclass(frozen=True)
class Case:
    """One check of a claim: the part of its data sets, metrics and rivals that the check covers."""

    summary: Summary
    claim: Claim
    datasets: list[str]
    metrics: list[Names]
    rivals: list[Names]

    def methods(self) -> list[str]:
        """Every method that the check looks at."""
        along = self.claim.along
        steps = along.methods if isinstance(along, Steps) else ()
        sides = [self.claim.method, *self.rivals, self.claim.among, steps]
        return list(dict.fromkeys(name for side in sides for name in listed(side)))

    def require_data(self, dataset: str) -> DatasetFacts:
        """The facts of a data set that was read."""
        entry = self.summary.results.datasets.get(dataset)
        if entry is None:
            raise NotRun(f"{dataset} is not in this study")
        if entry.not_run:
            raise NotRun(f"the files of {dataset} were not supplied")
        return entry

    def require_runs(self, dataset: str, method: Names, variant: str | None) -> None:
        """Insist on every fold: those that happened to finish are no fair sample."""
        self.require_data(dataset)
        keys = self.summary.variants(dataset, variant)
        if not keys:
            raise NotRun(f"{dataset} has no variant {variant!r} in this study")
        for name in listed(method):
            if name not in self.summary.methods:
                raise NotRun(f"{name} is not in this study")
            for key in keys:
                place = self.summary.dataset_label(dataset, key)
                runs = self.summary.runs_of(dataset, name, key)
                if not runs:
                    raise NotRun(f"this study does not run {name} on {place}")
                if stopped := next((run for run in runs if run["status"] != "ok"), None):
                    raise NotRun(f"{name} on {place}: {stopped['status']}")

    def folds(self, dataset: str, method: Names, metric: Names, variant: str | None) -> Folds:
        """As `Summary.folds`, but every fold must be there."""
        self.require_runs(dataset, method, variant)
        if values := self.summary.folds(dataset, method, metric, variant):
            return values
        raise NotRun(f"{joined(method)} has no {joined(metric)} on {dataset}")

    def lead(self, dataset: str, method: Names, metric: Names, variant: str | None) -> Folds:
        """The lead over the strongest of this check's rivals, or with none the merit. Positive is better."""
        sign, own = direction(metric), self.folds(dataset, method, metric, variant)
        rivals = [self.folds(dataset, rival, metric, variant) for rival in self.rivals]
        leads = [combine([own, rival], (sign, -sign)) for rival in rivals] or [combine([own], [sign])]
        if not all(leads):
            raise NotRun(f"no fold of {dataset} has {joined(metric)} for both sides")
        return min(leads, key=lambda lead: sum(lead.values()) / len(lead))

    def leads_by_dataset(self) -> tuple[dict[str, list[float]], str]:
        """The mean lead on each metric, for the data sets that have them all; and a note on the others."""
        leads, reasons = {}, {}
        for dataset in self.datasets:
            try:
                folds = [
                    self.lead(dataset, self.claim.method, metric, self.claim.variant)
                    for metric in self.metrics
                ]
                leads[dataset] = [sum(lead.values()) / len(lead) for lead in folds]
            except NotRun as error:
                reasons[dataset] = str(error)
        if not leads:
            raise NotRun(next(iter(reasons.values()), "the study ranks no data set"))
        return leads, f"; without {', '.join(reasons)}" if reasons else ""
