"""Bimodal logistic regression: a linear classifier for each view, trained to agree with the other."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from scipy.special import expit, log_expit, softmax

from mlcbench.data.features import Views
from mlcbench.methods.base import Artefacts
from mlcbench.methods.bimodal.descent import alternating_descent
from mlcbench.methods.bimodal.newton import newton
from mlcbench.methods.bimodal.risk import Gap, Logistic, Risk, Sign, Softmax
from mlcbench.methods.bimodal.two_views import PAPER, TwoViewMethod
from mlcbench.methods.selection import logistic_penalty
from mlcbench.methods.training import Training
from mlcbench.numerics.algebra import with_ones
from mlcbench.numerics.matrices import Matrix
from mlcbench.parameters import Count, Positive, Weight, one_of

COUPLINGS = {"gap": Gap, "sign": Sign}
SOLVERS = {"newton": newton, "descent": alternating_descent}


@dataclass(kw_only=True, eq=False)
class BimodalLogistic(TwoViewMethod[np.ndarray]):
    """min J1 + J2 + J3, over text margins a = X wt and image margins b = V wp, for classes h = ±1:

        J1 = mean softplus(−h⊙a) + (λ/2)‖w̃t‖²
        J2 = mean softplus(−h⊙b) + (λ/2)‖w̃p‖²
        J3 = (μ/2) mean (a − b)²,   or with coupling="sign",   μ mean softplus(−a⊙b)

    The paper gives the three parts, the descent and the posteriors σ(a) and σ(b). The forms of J3, its
    weight μ and the penalty are reconstructed.

    Beyond the paper: with more than two classes, a and b have a column for each, and the logistic loss
    becomes the softmax's. Where rows may have several labels or none, and under the sign coupling, each
    label is a two-class problem of its own.
    """

    lam: Positive | None = None  # λ; by default, selected for each view from its rows
    mu: Weight = 0.01  # μ
    coupling: Annotated[str, one_of(COUPLINGS)] = "gap"  # the form of J3
    solver: Annotated[str, one_of(SOLVERS)] = "newton"  # or "descent", the paper's
    iterations: Count = 500  # the most that the solver takes
    tolerance: Positive = 1e-6  # on each view's gradient norm

    basis = "reconstructed"
    source = PAPER
    masks_unknown = True
    authors: ClassVar = TwoViewMethod.authors | {"lam": 0.01, "mu": 0.1}
    search_space: ClassVar = {"lam": [1e-6, 1e-4, 1e-3, 1e-2, 0.1], "mu": [0.001, 0.01, 0.1, 1.0]}

    def risk(self, text: Matrix, image: Matrix, labels: np.ndarray) -> Risk:
        """The objective on these rows."""
        h = np.where(labels < 0, 0.0, 2.0 * labels - 1)
        loss: Logistic | Softmax = Logistic(h)
        if self.exclusive_ and labels.shape[1] == 2:
            loss = Logistic(h[:, :1].copy())
        elif self.exclusive_ and self.coupling == "gap":
            loss = Softmax(labels.astype(np.float64))
        features = with_ones(text), with_ones(image)
        return Risk(features, loss, COUPLINGS[self.coupling](), self.lam_, self.mu)

    def learn_views(self, first: Matrix, second: Matrix, data: Training) -> list[np.ndarray]:
        self.lam_ = [self.lam or logistic_penalty(X, data, self.random_state) for X in (first, second)]
        risk = self.risk(first, second, data.labels)
        self.softmax_ = isinstance(risk.loss, Softmax)
        weights, history = SOLVERS[self.solver](risk, self.iterations, self.tolerance)
        self.history_ = np.array(history)
        if not np.isfinite(self.history_).all():
            raise FloatingPointError("the risk overflowed; scale the features")
        return weights

    def view_scores(self, model: np.ndarray, X: Matrix) -> np.ndarray:
        margins = X @ model[:-1] + model[-1]
        if self.softmax_:
            return softmax(margins, axis=1)
        if not self.exclusive_:
            return expit(margins)
        if margins.shape[1] == 1:
            return expit(np.hstack([margins, -margins]))
        return softmax(log_expit(margins), axis=1)  # each class's σ, scaled to sum to 1

    def artefacts(self, X: Views) -> Artefacts:
        risk, norm = self.history_.T
        return {
            "convergence": {"iteration": np.arange(1, len(risk) + 1), "risk": risk, "gradient_norm": norm}
        }
