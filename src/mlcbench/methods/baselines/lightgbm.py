"""LightGBM: gradient-boosted trees, one model for each label."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated, ClassVar

import numpy as np

from mlcbench.methods.baselines.boosting import Boosting, Rounds, prior_leaf
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix, column_counts
from mlcbench.parameters import Count, Share, at_least

if TYPE_CHECKING:
    from mlcbench.numerics.trees.exact import Tree


@dataclass(kw_only=True, eq=False)
class LightGBM(Boosting):
    """Σ_n log(1 + exp(−s_nl F_l(x_n))) for each label l, with s = ±1. Each round adds a tree to each F_l."""

    leaves: Annotated[int, at_least(2)] = 15  # the most in a tree
    leaf_rows: Count = 5  # the fewest in a leaf; the library's 20 would hide rare labels and rare words
    features: Share = 0.5  # of the columns, drawn for each tree

    basis = "authors' code"
    source = "Ke et al., LightGBM: a highly efficient gradient boosting decision tree, NIPS 2017"
    library = "lightgbm"
    masks_unknown = True
    authors: ClassVar = {
        "leaves": 31,
        "leaf_rows": 20,
        "features": 1.0,
        "l2": 0.0,
        "validation_share": 0.0,
        "threshold": 0.5,
    }
    search_space: ClassVar = {"leaves": [4, 15, 63], "leaf_rows": [5, 20], "features": [0.2, 0.5]}
    quick: ClassVar = {"rounds": 10, "learning_rate": 0.3}

    def can_split(self, X: Matrix) -> np.ndarray:
        return super().can_split(X) & (column_counts(X) >= self.leaf_rows)

    def grow(self, X: Matrix, data: Training, rounds: int) -> Rounds:
        import lightgbm

        # The library takes its number of threads from OMP_NUM_THREADS, which a job sets.
        settings = {
            "objective": "binary",
            "learning_rate": self.learning_rate,
            "num_leaves": self.leaves,
            "min_data_in_leaf": self.leaf_rows,
            "feature_fraction": self.features,
            "lambda_l2": self.l2,
            "seed": self.library_seed(),
            "deterministic": True,
            "force_col_wise": True,  # or else it would time two layouts, and take the faster
            "verbosity": -1,
        }
        binned, models = lightgbm.Dataset(X, data.Y[:, 0], params=settings).construct(), []
        for label, values in enumerate(data.labels.T):
            if not ((values == 0).any() and (values == 1).any()):
                models.append([prior_leaf(data, np.array([label]))])
                continue
            binned.set_label(values == 1)
            if data.known is not None:
                binned.set_field("weight", (values >= 0).astype(np.float32))
            booster = lightgbm.train(settings, binned, rounds, keep_training_booster=True)
            models.append([*_trees(booster.model_to_string(), label)])
        return [[tree for tree in trees if tree] for trees in zip_longest(*models)]


def _trees(model: str, label: int) -> Iterator["Tree"]:
    """From the library's text form. There a child c < 0 is leaf −c − 1; here leaves follow inner nodes."""
    from mlcbench.numerics.trees.exact import LEAF, Tree

    for text in model.partition("end of trees")[0].split("\nTree=")[1:]:
        lines = dict(line.split("=") for line in text.split("\n") if "=" in line)
        values = np.array(lines["leaf_value"].split(), float)
        leaves = np.arange(len(values))
        children = np.array([lines["left_child"].split(), lines["right_child"].split()], int).T
        children = np.where(children < 0, len(children) + ~children, children)
        yield Tree(
            np.array(lines["split_feature"].split() + [LEAF] * len(values), int),
            np.array(lines["threshold"].split() + [0] * len(values), float),
            np.concatenate([children, leaves[:, None] + np.arange(2)]),
            np.full(len(values), label),
            values,
        )
