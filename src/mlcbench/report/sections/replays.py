"""What the protocol is worth: each replay's optimistic results beside the fair ones."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from mlcbench.report.blocks import Badge, Block, Cell, Entry, Note, Row, Section, Table
from mlcbench.report.facts import ReplayFacts
from mlcbench.report.generic import digits_for, effect_cell, metric_label, number_cell
from mlcbench.report.leads import chosen_metrics
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, direction, summarise

WARNING = (
    "The optimistic figures below use test labels knowingly, to show how much of a gain a protocol alone "
    "can give. They are no estimate of any method's quality, and no ranking, verdict or model rests on them. "
    "Nor do they say that any paper used such a protocol."
)
PROTOCOLS = {
    "best_on_test": "each method at its best setting on the test folds",
    "shared_setting": "one setting shared between rivals",
    "resample_first": "resampling before the split",
}
DETAILS = {
    "best_on_test": "The settings are those that its fair search tries.",
    "shared_setting": "Each method takes the parameters that it has, and is not tuned.",
    "resample_first": "Added rows are tested too. A method without a resampler keeps its fair result.",
}


def section(results: Results) -> Section | None:
    """Two tables for each replay: the methods' means, and the first one's leads."""
    if results.optimistic is None:
        return None
    blocks: list[Block] = [Note(WARNING, warning=True)]
    for number, replay in enumerate(results.study.replays):
        if replay.methods[0] not in results.methods:  # a slice may lack it
            continue
        rows = results.optimistic.filter(pc.equal(results.optimistic["replay"], number))
        blocks += _Replay(summarise(results), replay, rows).tables(f"optimistic_{number + 1}_{replay.kind}")
    return Section("What the protocol is worth (optimistic)", blocks)


class _Replay:
    """One replay's `rows` of the optimistic table, as a summary of their own beside the `fair` one."""

    def __init__(self, fair: Summary, replay: ReplayFacts, rows: pa.Table) -> None:
        self.fair, self.replay, self.metrics = fair, replay, chosen_metrics(fair)
        metrics = rows.rename_columns({"optimistic_value": "value"})
        self.optimistic = Summary(replace(fair.results, metrics=metrics, artefact=lambda *_: None))
        self.settings: dict[tuple[str, str, str], str] = {
            (row["dataset"], row["variant"], row["method"]): row["setting"] for row in rows.to_pylist()
        }
        self.places = [
            (dataset, variant)
            for dataset in fair.datasets
            for variant in replay.variants or self._usual_variants(dataset)
            if dataset in (replay.datasets or [dataset]) and fair.runs_of(dataset, replay.methods[0], variant)
        ]

    def _usual_variants(self, dataset: str) -> Sequence[str | None]:
        """The data set as a whole; or each variant, if the first method runs only on some of them."""
        first, keys = self.replay.methods[0], self.fair.variants(dataset, None)
        is_whole = all(self.fair.runs_of(dataset, first, key) for key in keys)
        return [None] if is_whole else self.fair.variants(dataset)

    def tables(self, name: str) -> list[Table]:
        protocol, first = PROTOCOLS[self.replay.kind], self.fair.method_label(self.replay.methods[0])
        caption = (
            f"Optimistic: {protocol}. {DETAILS[self.replay.kind]} Means over folds; "
            "the gain is positive where the protocol flatters, for a loss too."
        )
        columns = ["Data set", "Method", "Protocol", *map(metric_label, self.metrics), "Setting"]
        means = Table(name, caption, columns, [row for place in self.places for row in self._means(*place)])
        caption = (
            f"The lead of {first}: fair, and optimistic with {protocol}. "
            "Positive is better; brackets hold 95% intervals over folds."
        )
        columns = ["Data set", "Against", "Protocol", *self.metrics]
        leads = [row for place in self.places for row in self._leads(*place)]
        return [means.without_empty_columns(), Table(f"{name}_leads", caption, columns, leads)]

    def _means(self, dataset: str, variant: str | None) -> Iterator[Row]:
        for method in self._tried(dataset, variant):
            fair, optimistic = (
                [summary.mean(dataset, method, metric, variant) for metric in self.metrics]
                for summary in (self.fair, self.optimistic)
            )
            gains = [
                None if a is None or b is None else direction(metric) * (b - a)
                for metric, a, b in zip(self.metrics, fair, optimistic, strict=True)
            ]
            start = [self.fair.dataset_label(dataset, variant), self.fair.method_label(method)]
            yield [*start, "fair", *self._cells(fair), None]
            yield [*start, "optimistic", *self._cells(optimistic), self._setting(dataset, variant, method)]
            yield [*start, "optimistic gain", *self._cells(gains), None]
        for floor in self.fair.floor:
            means = [self.fair.mean(dataset, floor, metric, variant) for metric in self.metrics]
            if any(mean is not None for mean in means):
                label = self.fair.dataset_label(dataset, variant)
                yield [label, self.fair.method_label(floor), "fair", *self._cells(means), None]

    def _leads(self, dataset: str, variant: str | None) -> Iterator[Row]:
        first, *rivals = self._tried(dataset, variant)
        for rival in rivals:
            start = [self.fair.dataset_label(dataset, variant), self.fair.method_label(rival)]
            for protocol, summary in ("fair", self.fair), ("optimistic", self.optimistic):
                leads = [summary.difference(dataset, first, rival, one, variant) for one in self.metrics]
                if any(leads):
                    yield [*start, protocol, *map(effect_cell, leads)]

    def _tried(self, dataset: str, variant: str | None) -> list[str]:
        return [name for name in self.replay.methods if self.fair.runs_of(dataset, name, variant)]

    def _cells(self, values: list[float | None]) -> list[Cell | None]:
        digits = (digits_for(metric) + 1 for metric in self.metrics)  # such gains are often small
        return [*map(number_cell, values, digits)]

    def _setting(self, dataset: str, variant: str | None, method: str) -> Entry:
        found = {self.settings.get((dataset, key, method)) for key in self.fair.variants(dataset, variant)}
        if None in found:
            return Badge("did not finish")
        if self.replay.kind == "resample_first":
            return None
        if len(found) > 1:
            return "by variant"
        setting = json.loads(found.pop() or "")
        shown = (f"{k} = {v:.4g}" if isinstance(v, float) else f"{k} = {v}" for k, v in setting.items())
        return ", ".join(shown) or "the defaults"
