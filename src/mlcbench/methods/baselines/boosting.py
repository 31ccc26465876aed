"""What the boosters share. A library grows the model, which is then kept and scored as plain trees."""

from dataclasses import dataclass
from importlib.util import find_spec
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Annotated, ClassVar, TypeAlias

import numpy as np
from scipy.special import expit, log_expit, logit

from mlcbench.errors import missing_extra
from mlcbench.methods.own_threshold import ThresholdMethod
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix, column_counts, to_dense
from mlcbench.numerics.ranks import mean_average_precision
from mlcbench.numerics.thresholds import best_threshold
from mlcbench.parameters import Count, Share, Weight, between
from mlcbench.seeds import derive_seed

# Functions import the trees' modules, so that describing a method does not wait for numba.
if TYPE_CHECKING:
    from mlcbench.numerics.trees.exact import Tree
    from mlcbench.numerics.trees.sums import TreeSum

Rounds: TypeAlias = "list[list[Tree]]"  # the trees that each round of boosting added

STOPS = 30  # numbers of rounds that are compared, evenly spaced on a log scale
SEED_LIMIT = 2**31 - 1


@dataclass(kw_only=True, eq=False)
class Boosting(ThresholdMethod[Matrix]):
    """score(x, l) = σ(the sum of label l's values in the leaves that x reaches). A subclass writes `grow`.

    A first fit leaves out some rows. They choose the number of rounds, for all labels together, and the
    threshold. A second fit then runs that many rounds on all rows.
    """

    rounds: Count = 100  # the most
    learning_rate: Share = 0.1  # multiplies the leaves' values
    l2: Weight = 1.0  # the penalty on a leaf's values
    validation_share: Annotated[float, between(0, 0.9)] = 0.2  # 0 fits once, and keeps every round
    scale: str = "none"

    gives_probabilities = True
    heavy = True
    library: ClassVar[str]  # the package that `grow` imports
    number_type: ClassVar[type] = np.float64  # in which it compares features

    def grow(self, X: Matrix, data: Training, rounds: int) -> Rounds:
        """At most so many rounds. X holds the columns of `data.X` that `can_split`."""
        raise NotImplementedError

    def can_split(self, X: Matrix) -> np.ndarray:
        """True for the columns that are worth handing to the library."""
        return (to_dense(X.min(axis=0)) < to_dense(X.max(axis=0))).ravel()

    def library_seed(self) -> int:
        """`random_state` as the libraries take it: a positive 32-bit number."""
        return self.random_state % SEED_LIMIT + 1

    def check_settings(self) -> None:
        super().check_settings()
        if not find_spec(self.library):
            raise missing_extra(type(self).__name__, "baselines")

    def learn(self, data: Training) -> None:
        if not self.validation_share:
            self._keep(*self._grown(data, self.rounds), data)
            self.learn_threshold(data)
            return
        fitted, held = data.hold_out(self.validation_share, derive_seed(self.random_state, "hold out"))
        rounds, columns = self._grown(fitted, self.rounds)
        self._keep(rounds[: self._best_count(rounds, columns, held)], columns, data)
        if self.threshold is None:
            self.threshold_ = best_threshold(held.labels, self.scores(held.X)) if held.Y.any() else self.cut
        if fitted is not data:
            self._keep(*self._grown(data, self.rounds_), data)

    def scores(self, X: Matrix) -> np.ndarray:
        return expit(self.trees_.logits(X.astype(self.number_type, copy=False)))

    def _grown(self, data: Training, rounds: int) -> tuple[Rounds, np.ndarray]:
        X = data.X.astype(self.number_type, copy=False)
        columns = np.flatnonzero(self.can_split(X))
        if not len(columns):
            return [[prior_leaf(data, np.arange(data.Y.shape[1]))]], columns
        return self.grow(X[:, columns], data, rounds), columns

    def _keep(self, rounds: Rounds, columns: np.ndarray, data: Training) -> None:
        self.trees_, self.rounds_ = _summed(rounds, columns, data), len(rounds)

    def _best_count(self, rounds: Rounds, columns: np.ndarray, held: Training) -> int:
        """The later of the best stops by log loss and by ranking, which often gains for much longer."""
        X, signs = held.X.astype(self.number_type), np.where(held.labels < 0, 0, 2 * held.labels - 1)
        stops = np.unique(np.geomspace(1, len(rounds), STOPS).round().astype(int))
        logits, qualities = np.zeros(signs.shape), []
        for start, stop in pairwise([0, *stops.tolist()]):
            logits += _summed(rounds[start:stop], columns, held).logits(X)
            ranking = mean_average_precision(held.labels, logits) or 0
            qualities.append((log_expit(signs * logits).sum(), ranking))
        return int(stops[np.argmax(qualities, axis=0).max()])


def prior_leaf(data: Training, labels: np.ndarray) -> "Tree":
    """A tree that gives these labels their smoothed log-odds among the known rows."""
    from mlcbench.numerics.trees.sums import leaf

    values = data.labels[:, labels]
    return leaf(labels, logit((column_counts(values == 1) + 0.5) / (column_counts(values >= 0) + 1)))


def _summed(rounds: Rounds, columns: np.ndarray, data: Training) -> "TreeSum":
    from mlcbench.numerics.trees.sums import TreeSum

    return TreeSum([*chain.from_iterable(rounds)], columns, data.Y.shape[1])
