"""The members that suit the data, and the last layer over them."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlcbench.data.features import Views
from mlcbench.methods.auto.boosting import Boosting
from mlcbench.methods.auto.forest import Forest
from mlcbench.methods.auto.inputs import Forms, Inputs
from mlcbench.methods.auto.kernel import ExactKernel, LandmarkKernel
from mlcbench.methods.auto.last_layer import LastLayer
from mlcbench.methods.auto.linear import WeightedSVM
from mlcbench.methods.auto.task import Member, Task
from mlcbench.numerics.blocks import MEMORY_CELLS, row_blocks
from mlcbench.numerics.matrices import Matrix

# The kernel that each form of the features gets: broad and smooth, or narrow and close-fitting.
KERNELS = {
    "standard": ExactKernel(gamma=0.5, ridge=1.2),
    "centred": ExactKernel(gamma=1.0, ridge=1.0),
    "ranks": ExactKernel(gamma=2.0, ridge=0.3, neighbours=True),
    "unit": ExactKernel(gamma=0.5, ridge=1.2),
    "rarity": ExactKernel(gamma=2.0, ridge=0.3, neighbours=True),
    "vectors": ExactKernel(gamma=2.0, ridge=0.3, neighbours=True),
}
SMALL_ROWS = 4096  # with more rows, only the best kernel on a sample is fitted
EXACT_ROWS = 8192
TRIAL_ROWS = 1500
ROW_CELLS = 2048  # about what a new row's features and distances take


class Stack:
    """A whole model. The parameters are those of Auto."""

    def __init__(self, trees: int, rounds: int, landmarks: int) -> None:
        self.trees, self.rounds, self.landmarks = trees, rounds, landmarks

    def fit(self, X: Views, task: Task, rows: int) -> np.ndarray:
        """Learn from the views of X, and give the probabilities of `task.held`. Members suit `rows` rows."""
        self.inputs = Inputs()
        forms = self.inputs.fit_transform(X)
        self.members: list[tuple[str, Member[Any]]] = [("bins", Boosting(self.rounds))]
        # On much text, a forest takes longer than all the other members and adds next to nothing.
        if "text" not in X.named or rows <= SMALL_ROWS:
            self.members.append(("bins", Forest(self.trees)))
        if "terms" in forms:
            self.members.append(("terms", WeightedSVM()))
        self.members += self._kernels(forms, task, rows)
        scores = [part for form, member in self.members for part in member.fit(forms[form], task)]
        self.last_layer = LastLayer([form for _, member in self.members for form in member.forms])
        self.labels = task.Y.shape[1]
        return self.last_layer.fit(scores, task)

    def refit_members(self, X: Views, task: Task) -> None:
        """Let the members learn from other rows, under the same last layer."""
        forms = self.inputs.transform(X)
        for form, member in self.members:
            member.fit(forms[form], task)

    def probabilities(self, X: Views) -> np.ndarray:
        """Rows x labels, for new rows."""
        result = np.empty((len(X), self.labels))
        for rows in row_blocks(len(X), max(ROW_CELLS, 4 * self.labels), cells=MEMORY_CELLS, at_least=64):
            forms = self.inputs.transform(X[rows])
            scores = [part for form, member in self.members for part in member.scores(forms[form])]
            result[rows] = self.last_layer.probabilities(scores)
        return result

    def _kernels(self, forms: Forms, task: Task, rows: int) -> list[tuple[str, Member[Matrix]]]:
        names = [name for name in KERNELS if name in forms]
        rivals = [name for name in names if name != "vectors"]
        if rows > SMALL_ROWS and len(rivals) > 1:
            best = min(rivals, key=lambda name: _trial_error(name, forms[name], task))
            names = [name for name in names if name == best or name not in rivals]
        if rows <= EXACT_ROWS:
            return [(name, replace(KERNELS[name])) for name in names]
        return [
            (name, LandmarkKernel(KERNELS[name].gamma, KERNELS[name].ridge, self.landmarks)) for name in names
        ]


def _trial_error(name: str, X: Matrix, task: Task) -> float:
    rows = np.arange(0, len(task.Y), max(1, len(task.Y) // TRIAL_ROWS))
    trial = Task(task.labels[rows], task.units[rows], np.ones(len(rows), bool), 0, task.deadline)
    estimates = replace(KERNELS[name], neighbours=False).fit(X[rows], trial)[0]
    labels = trial.held_labels
    return float(((estimates - labels)[labels >= 0] ** 2).sum())
