"""NN_AD_Omega: NN_AD with a learned matrix of label dependencies."""

from dataclasses import dataclass
from math import ceil
from typing import ClassVar

import numpy as np
import torch
from scipy import sparse

from mlcbench.methods.base import Artefacts
from mlcbench.methods.label_dependency.nn_ad import NNAD, OneHiddenLayer
from mlcbench.methods.label_dependency.omega import EPSILON, Omega, omega_among
from mlcbench.methods.label_dependency.tabular import add_decay
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix
from mlcbench.parameters import Count, Weight

SHOWN_LABELS = 1000
LABELS_PER_SKIPPED_STEP = 64


@dataclass(kw_only=True, eq=False)
class NNADOmega(NNAD):
    """J + (λ/2) tr(Ω⁻¹(W₂W₂ᵀ + εI)),   Ω ⪰ 0,   tr Ω = 1,   λ = ρ/L,   with NN_AD's loss J.

    Ω starts at I/L, where the penalty is a weight decay of ρ. In each epoch, AdaGrad's steps add λΩ⁻¹W₂
    to the gradient of W₂; then Ω takes its closed form, which makes the penalty (λ/2) τ², a smoothed
    squared trace norm. `frozen` keeps Ω at I/L: the control that tells label sharing from weight decay.
    """

    rho: Weight = 1e-3  # ρ
    frozen: bool = False  # keep Ω at I/L
    refresh: Count | None = None  # steps between products Ω⁻¹W₂; by default ⌈L/64⌉

    source = (
        "Song and Jing, Multi-label classification exploring label dependencies with neural networks "
        "(in Chinese); Ω's update follows Zhang and Yeung, UAI 2010"
    )
    search_space: ClassVar = NNAD.search_space | {"rho": [1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0, 100.0]}

    def network(self) -> OneHiddenLayer:
        network = super().network()
        if not self.frozen:
            network.omega = Omega(self.label_count_, self.hidden)
        return network

    def before_step(self, network: OneHiddenLayer, step: int) -> None:
        every = self.refresh or ceil(self.label_count_ / LABELS_PER_SKIPPED_STEP)
        if not self.frozen and step % every == 0:
            network.omega.follow(network.second.weight, restart=step == 0)

    def adjust_gradients(self, network: OneHiddenLayer) -> None:
        W2 = network.second.weight
        if self.frozen:
            add_decay(W2, self.rho)
        else:
            weight = self.rho / self.label_count_
            assert W2.grad is not None
            W2.grad.add_(network.omega.coupling, alpha=weight).addcmul_(W2, network.omega.d, value=weight)

    def after_epoch(self, network: OneHiddenLayer, epoch: int) -> None:
        if not self.frozen:
            network.omega.update(network.second.weight)

    def penalty(self, network: OneHiddenLayer) -> float:
        W2 = network.second.weight
        if self.frozen:
            return self.rho / 2 * (float(W2.square().sum()) + EPSILON * len(W2))
        return self.rho / len(W2) / 2 * network.omega.trace_term(W2)

    def finish(self, fitted: Training, held: Training) -> None:
        super().finish(fitted, held)
        self.shown_ = np.sort(np.argsort(-fitted.Y.sum(axis=0), kind="stable")[:SHOWN_LABELS])
        Y = sparse.csr_matrix(fitted.Y[:, self.shown_], dtype=np.float32)
        self.together_ = sparse.csr_matrix(Y.T @ Y) / len(fitted.Y)  # the share of rows with both labels

    def omega(self, labels: np.ndarray | None = None) -> np.ndarray:
        """Ω's closed form for the fitted W₂. With `frozen`, it is one that training never used."""
        chosen = np.arange(self.label_count_) if labels is None else labels
        return omega_among(torch.tensor(self.weights_["second.weight"]), chosen)

    def artefacts(self, X: Matrix) -> Artefacts:
        """`omega` pairs the commonest labels: their correlation under Ω, and in the training rows.

        `penalty` has the penalty's share of the objective in the epoch that was kept.
        """
        from scipy.stats import spearmanr

        together = self.together_.toarray().astype(float)
        pairs = np.triu_indices(len(together), 1)
        learned = _correlations(self.omega(self.shown_))[pairs]
        observed = _correlations(together - np.outer(together.diagonal(), together.diagonal()))[pairs]
        first, second = (self.shown_[side].astype(np.int32) for side in pairs)
        tables = super().artefacts(X)
        with torch.no_grad():
            penalty = self.penalty(self.fitted_network()[1])
        loss = self.history_["loss"][self.history_["epoch"].index(self.best_epoch_)] or 0.0
        tables["penalty"] = {"share": [penalty / (penalty + loss) if penalty else 0.0]}
        tables["omega"] = {"label": first, "other": second, "correlation": learned, "cooccurrence": observed}
        if len(first) and np.ptp(learned) and np.ptp(observed):
            tables["omega_agreement"] = {"rank_correlation": [float(spearmanr(learned, observed).statistic)]}
        return tables


def _correlations(covariance: np.ndarray) -> np.ndarray:
    """C_ij / √(C_ii C_jj); 0 for a label that does not vary."""
    spreads = np.sqrt(np.where(covariance.diagonal() > 0, covariance.diagonal(), np.inf))
    return (covariance / np.outer(spreads, spreads)).astype(np.float32)
