"""A random forest on each view."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mlcbench.methods.bimodal.unimodal import Unimodal
from mlcbench.methods.standard.forest import Forest
from mlcbench.methods.training import Training
from mlcbench.parameters import Count


@dataclass(kw_only=True, eq=False)
class UnimodalForest(Unimodal[Forest]):
    """P(c | x) = the mean over trees of class c's share in the leaf that x reaches.

    Each split tries √d features. The squared error of 0/1 class columns that it minimises is Gini's index.
    """

    trees: Count = 500  # for each view

    source = "Breiman, Machine Learning 2001"
    quick: ClassVar = {"trees": 20}

    def train(self, X: np.ndarray, classes: np.ndarray) -> Forest:
        forest = Forest(trees=self.trees, threshold=0.5, random_state=self.random_state)
        forest.learn(Training(X, np.eye(classes.max() + 1, dtype=np.int8)[classes]))
        return forest

    def posteriors(self, classifier: Forest, X: np.ndarray) -> np.ndarray:
        return classifier.scores(X)
