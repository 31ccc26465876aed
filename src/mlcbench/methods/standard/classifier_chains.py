"""Classifier chains, single or as an ensemble."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from scipy import sparse
from scipy.special import expit

from mlcbench.errors import InputError
from mlcbench.methods.standard.base_learner import FittedBase, ThresholdTransformation
from mlcbench.methods.training import Training
from mlcbench.numerics.blocks import row_blocks
from mlcbench.numerics.design import Design, Linear
from mlcbench.numerics.logistic import fit_logistic
from mlcbench.numerics.matrices import Matrix
from mlcbench.parameters import Count

FEWEST_BLOCK_ROWS = 512


@dataclass(kw_only=True, eq=False)
class ClassifierChains(ThresholdTransformation):
    """score(x, l) = P(yₗ = 1 | x, ŷ of the labels before l in the chain), averaged over the chains.

    Each link is trained on the true earlier labels, and predicts from the earlier links' probabilities,
    or without `soft` from their decisions.
    `order` is a list of label numbers or "random". By default one chain follows the data's order, and
    each of several has a random one.
    """

    chains: Count = 1
    order: list[int] | Literal["random"] | None = None
    soft: bool = True

    authors: ClassVar[dict[str, object]] = ThresholdTransformation.authors | {"soft": False}
    source: ClassVar[str] = "Read, Pfahringer, Holmes and Frank, Machine Learning 2011"

    def learn(self, data: Training) -> None:
        self.orders_ = self._orders(data.Y.shape[1])
        self.learn_c(data)
        if self.base is None:
            # The links do not depend on each other's fits: they are one problem with a mask on the weights.
            labels = data.Y.shape[1]
            design = data.shared("chain design", lambda: Design(_joined(data.X, data.Y), pinned=labels))
            self.linear_ = [
                fit_logistic(
                    design,
                    data.Y,
                    self.C_,
                    tolerance=self.tolerance_,
                    allowed=place[None, :] < place[:, None],
                )
                for place in np.argsort(self.orders_, axis=1)
            ]
        else:
            self.fitted_ = [
                [
                    self.fit_base(_joined(data.X, data.Y[:, order[:place]]), data.Y[:, label])
                    for place, label in enumerate(order)
                ]
                for order in self.orders_
            ]

    def scores(self, X: Matrix) -> np.ndarray:
        if self.base is None:
            each = (
                _run_linear(X, *chain, self.soft) for chain in zip(self.orders_, self.linear_, strict=True)
            )
        else:
            each = (
                _run_fitted(X, *chain, self.soft) for chain in zip(self.orders_, self.fitted_, strict=True)
            )
        return sum(each, np.zeros(1)) / len(self.orders_)

    def decide(self, X: Matrix, scores: np.ndarray) -> np.ndarray:
        return scores > self.threshold_in_use()

    def _orders(self, labels: int) -> np.ndarray:
        if self.order is None and self.chains == 1:
            return np.arange(labels)[None]
        if self.order is None or (isinstance(self.order, str) and self.order == "random"):
            rng = np.random.default_rng(self.random_state)
            return np.array([rng.permutation(labels) for _ in range(self.chains)])
        order = np.asarray(self.order)
        if order.dtype.kind not in "iu" or order.ndim != 1 or sorted(order) != list(range(labels)):
            raise InputError(
                f'order must be "random" or list each of 0 to {labels - 1} once, not {self.order!r}'
            )
        if self.chains > 1:
            raise InputError("several chains in one order would all be the same; leave out order")
        return order[None]


def _joined(X: Matrix, Y: np.ndarray) -> Matrix:
    return sparse.hstack([X, sparse.csr_matrix(Y)], "csr") if sparse.issparse(X) else np.hstack([X, Y])


def _run_linear(X: Matrix, order: np.ndarray, model: Linear, soft: bool) -> np.ndarray:
    logits = Linear(model.weights[: X.shape[1]], model.bias).logits(X)
    weights = model.weights[X.shape[1] :][np.ix_(order, order)].T.astype(float)  # link x earlier link
    for rows in row_blocks(*logits.shape, at_least=FEWEST_BLOCK_ROWS):
        passed = np.empty(logits[rows].T.shape)
        for place, label in enumerate(order):
            logits[rows, label] += weights[place, :place] @ passed[:place]
            passed[place] = expit(logits[rows, label]) if soft else logits[rows, label] > 0
    return expit(logits)


def _run_fitted(X: Matrix, order: np.ndarray, links: list[FittedBase], soft: bool) -> np.ndarray:
    scores = np.zeros((X.shape[0], len(order)))
    for place, link in enumerate(links):
        earlier = scores[:, order[:place]]
        scores[:, order[place]] = link.probabilities(_joined(X, earlier if soft else earlier > 0.5), 2)[:, 1]
    return scores
