"""BOOMER: gradient-boosted rules, each of which scores all labels."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from scipy import sparse

from mlcbench.methods.baselines.boosting import Boosting, Rounds
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix

if TYPE_CHECKING:
    from mlrl.common.cython.rule_model import Rule

    from mlcbench.numerics.trees.exact import Tree


@dataclass(kw_only=True, eq=False)
class Boomer(Boosting):
    """Σ_n Σ_l log(1 + exp(−s_nl F_l(x_n))), with s = ±1. Each round adds one rule to F.

    The library draws log₂ D + 1 columns for each condition, and ends the whole fit if those for a rule's
    first condition are all constant. It is therefore never given a constant column.
    """

    rounds: int = 1000
    learning_rate: float = 0.3

    basis = "authors' code"
    source = (
        "Rapp, Loza Mencía, Fürnkranz, Nguyen and Hüllermeier, "
        "Learning gradient boosted multi-label classification rules, ECML PKDD 2020"
    )
    library = "mlrl"
    number_type = np.float32
    authors: ClassVar = {"validation_share": 0.0, "threshold": 0.5}
    search_space: ClassVar = {"learning_rate": [0.1, 0.3, 0.5], "l2": [1.0, 4.0, 16.0, 64.0]}
    quick: ClassVar = {"rounds": 30}

    def grow(self, X: Matrix, data: Training, rounds: int) -> Rounds:
        from mlrl.boosting.learners import BoomerClassifier

        learner = BoomerClassifier(
            max_rules=rounds,
            shrinkage=self.learning_rate,
            l2_regularization_weight=self.l2,
            random_state=self.library_seed(),
            # Left to itself, it would take every core of the machine.
            parallel_rule_refinement="false",
            parallel_statistic_update="false",
        )
        # The library makes a sparse matrix dense where that is smaller, but not the reverse.
        learner.fit(sparse.csc_matrix(X), data.Y.astype(np.uint8))
        return [[_as_tree(rule)] for rule in learner.model_]


def _as_tree(rule: "Rule") -> "Tree":
    """A chain of the rule's conditions. It ends in the head; a row that fails one goes to an empty leaf."""
    from mlcbench.numerics.trees.exact import LEAF, Tree

    conditions, head = [*rule.body], [*rule.head]
    empty = len(conditions) + 1
    links = [
        {"<=": (following, empty), ">": (empty, following)}[condition.comparator]
        for following, condition in enumerate(conditions, 1)
    ]
    return Tree(
        np.array([*(condition.feature_index for condition in conditions), LEAF, LEAF], int),
        np.array([*(condition.threshold for condition in conditions), 0, 0], float),
        np.array([*links, (0, len(head)), (0, 0)]),
        np.array([part.output_index for part in head], int),
        np.array([part.value for part in head], float),
    )
