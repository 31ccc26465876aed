"""The base of every metric: an accumulator that is updated with batches of rows, and then computed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, TypeAlias

import numpy as np
from scipy import sparse

from mlcbench.data.labels import Labels
from mlcbench.data.predictions import Predictions, TopK
from mlcbench.evaluate.bootstrap import Bootstrap
from mlcbench.evaluate.metric import Metric
from mlcbench.numerics.ranks import TrueRanks

# By metric: what each row adds to its numerator, and to its denominator.
Terms: TypeAlias = dict[str, tuple[np.ndarray, np.ndarray]]
# By metric: its value on the rows, then on each resample if it can be resampled. NaN is undefined.
Values: TypeAlias = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Setting:
    """What stays the same through one evaluation."""

    labels: Labels  # of all its rows
    metrics: Mapping[str, Metric]  # those that are wanted
    retrieval: str  # how the scores of two views are compared
    training: Labels | None  # of the rows that the method learned from
    bootstrap: Bootstrap


@dataclass(frozen=True, eq=False)
class Batch:
    """Consecutive rows of an evaluation, with the work that several metrics share."""

    rows: slice  # their place among all its rows
    labels: Labels
    predictions: Predictions

    @cached_property
    def true(self) -> np.ndarray:
        """Each row's number of true labels."""
        return self.labels.positives.getnnz(axis=1)

    @cached_property
    def known(self) -> np.ndarray:
        """Each row's number of known labels."""
        rows, width = self.labels.shape
        return np.full(rows, width) - (
            0 if self.labels.unknown is None else self.labels.unknown.getnnz(axis=1)
        )

    @property
    def scores(self) -> np.ndarray:
        """All scores, for a metric that declares that it needs them."""
        assert isinstance(self.predictions.scores, np.ndarray)
        return self.predictions.scores

    @cached_property
    def ranks(self) -> TrueRanks:
        """The ranks of the true labels; with top-k scores, of those that are listed."""
        best = self.predictions.scores
        if not isinstance(best, TopK):
            return TrueRanks.of(self.labels.signed(), self.scores)
        ranks = TrueRanks.of(best.listed(self.labels.signed()), best.scores)
        return replace(ranks, label=best.labels[ranks.row, ranks.label])

    @cached_property
    def predicted(self) -> sparse.csr_matrix:
        """The chosen labels, without those whose truth is unknown."""
        chosen, unknown = self.predictions.chosen, self.labels.unknown
        assert chosen is not None
        return chosen if unknown is None else chosen - chosen.multiply(unknown)

    @cached_property
    def correct(self) -> sparse.csr_matrix:
        """The chosen labels that are true."""
        return self.predicted.multiply(self.labels.positives)


class Accumulator:
    """Computes some metrics over batches that arrive in the order of their rows."""

    previews: ClassVar[bool] = False  # whether it must see every batch once before the first `update`

    def __init__(self, setting: Setting) -> None:
        self.setting = setting

    def preview(self, batch: Batch) -> None:
        """Take note of a batch in the first of two passes."""

    def update(self, batch: Batch) -> None:
        """Count a batch in."""
        raise NotImplementedError

    def compute(self) -> Values:
        """The metrics of all the batches."""
        raise NotImplementedError


class Ratios(Accumulator):
    """Metrics that are one sum over rows divided by another, such as a mean. A subclass writes `terms`."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.sums: dict[str, np.ndarray] = {}

    def terms(self, batch: Batch) -> Terms:
        """Each row's part in each metric. A row that a metric leaves out has 0 in both terms."""
        raise NotImplementedError

    def update(self, batch: Batch) -> None:
        for name, terms in self.terms(batch).items():
            sums = np.array([self.setting.bootstrap.sums(batch.rows, term) for term in terms])
            self.sums[name] = self.sums.get(name, 0) + sums

    def compute(self) -> Values:
        return {name: self.setting.bootstrap.ratio(*sums) for name, sums in self.sums.items()}
