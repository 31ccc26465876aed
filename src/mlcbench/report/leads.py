"""One method's paired leads over several others, with p-values that allow for testing them together."""

from collections.abc import Sequence
from typing import NamedTuple

from mlcbench.evaluate.significance import ALPHA, Effect, holm
from mlcbench.report.standings import rankings
from mlcbench.report.summary import Summary

BETTER, WORSE = "•", "◦"


class Lead(NamedTuple):
    """Positive is better. `p` is adjusted, and None where the design gives no test."""

    effect: Effect
    p: float | None

    @property
    def sign(self) -> int:
        """1 if significantly ahead, -1 if significantly behind, else 0."""
        return 0 if self.p is None or self.p >= ALPHA else 1 if self.effect.value > 0 else -1

    @property
    def mark(self) -> str:
        """What stands beside the other method's result."""
        return {1: BETTER, -1: WORSE, 0: ""}[self.sign]


def leads_over(
    summary: Summary, dataset: str, method: str, others: Sequence[str], metric: str, all_pairs: bool = False
) -> dict[str, Lead]:
    """The lead over each of `others` that finished the data set, by Holm's correction over just these.

    A method that was picked for its results needs `all_pairs`: Bonferroni's correction over every pair.
    The floor may be among `others`, and takes no part in the tests.
    """
    found = {name: summary.difference(dataset, method, name, metric) for name in others}
    effects = {name: effect for name, effect in found.items() if effect}
    raw = {name: e.p for name, e in effects.items() if e.p is not None and name not in summary.floor}
    pairs = len(raw) * (len(raw) + 1) // 2
    adjusted = [min(1.0, p * pairs) for p in raw.values()] if all_pairs else holm([*raw.values()]).tolist()
    p_values = dict(zip(raw, adjusted, strict=True))
    return {name: Lead(effect, p_values.get(name)) for name, effect in effects.items()}


def least_holm_p(comparisons: int, datasets: int) -> float:
    """The least p that Wilcoxon's test can give on so many data sets, after Holm's correction."""
    return min(1.0, comparisons * 2.0 ** (1 - datasets))


def chosen_metrics(summary: Summary) -> list[str]:
    """Those that rank the methods, then the others that the study lists."""
    named = [*(str(table.metric) for table in rankings(summary)), *summary.results.study.metrics]
    return [name for name in dict.fromkeys(named) if name in summary.metrics] or summary.metrics[:1]
