"""CRBM: a restricted Boltzmann machine over the labels, conditioned on the features."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from mlcbench.methods.label_dependency.tabular import TabularNetwork, add_decay
from mlcbench.methods.neural.batches import Bags, Batch
from mlcbench.methods.neural.layers import FeatureLayer
from mlcbench.methods.selection import logistic_penalty
from mlcbench.methods.training import Training
from mlcbench.numerics.logistic import fit_logistic
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.thresholds import best_threshold
from mlcbench.parameters import Count, Positive

MEAN_FIELD_ROUNDS = 10
INITIAL_TOLERANCE = 1e-3  # the logistic model is only a starting point


class Machine(nn.Module):
    """`field` is Wx + b throughout."""

    def __init__(self, features: int, hidden: int, labels: int) -> None:
        super().__init__()
        self.field = FeatureLayer(features, labels)
        self.G = nn.Parameter(0.01 * torch.randn(labels, hidden))
        self.c = nn.Parameter(torch.zeros(hidden))

    def hidden_logits(self, y: Tensor) -> Tensor:
        """Of p(h | y)."""
        return torch.addmm(self.c, y, self.G)

    def label_logits(self, field: Tensor, h: Tensor) -> Tensor:
        """Of p(y | h, x)."""
        return torch.addmm(field, h, self.G.T)

    def free_energy(self, field: Tensor, y: Tensor) -> Tensor:
        """F(y, x), where p(y | x) ∝ exp(−F) once h is summed out."""
        return -(y * field).sum(dim=1) - softplus(self.hidden_logits(y)).sum(dim=1)

    def mean_field(self, field: Tensor, clamped: Batch | None = None) -> Tensor:
        """The logits of μ. With `clamped`, the batch's known labels stay at their values."""
        unknown = None if clamped is None or clamped.known is None else 1 - clamped.known
        logits = field
        for _ in range(MEAN_FIELD_ROUNDS):
            mu = logits.sigmoid()
            if clamped is not None and unknown is not None:
                mu = torch.addcmul(clamped.Y, unknown, mu)
            logits = self.label_logits(field, self.hidden_logits(mu).sigmoid_())
        return logits

    def gibbs(self, field: Tensor, y: Tensor, sweeps: int) -> Tensor:
        """Labels drawn by `sweeps` rounds of sampling h and then y, starting at y."""
        for _ in range(sweeps):
            y = _sample(self.label_logits(field, _sample(self.hidden_logits(y))))
        return y

    def forward(self, x: Tensor | Bags) -> Tensor:
        return self.mean_field(self.field(x))


def _sample(logits: Tensor) -> Tensor:
    return torch.rand_like(logits, dtype=torch.float32).lt_(logits.sigmoid_())


@dataclass(kw_only=True, eq=False)
class CRBM(TabularNetwork[Machine]):
    """−(1/N) Σ_n log p(y_n | x_n) + (δ/2)(‖W‖² + ‖G‖²),   p(y, h | x) ∝ exp(yᵀ(Wx + b) + yᵀG h + cᵀh).

    Unknown labels are filled in by mean field and rounded, giving y⁺. Gibbs sweeps from y⁺ give y⁻, and
    the gradient of F(y⁺) − F(y⁻) stands in for the likelihood's (contrastive divergence). Scores are the
    mean-field marginals, cut at one threshold. The original's label prior from outside data is left out.
    """

    hidden: Count = 100  # units h
    sweeps: Count = 5  # of Gibbs sampling, for each step
    weight_decay: Positive | None = None  # δ; by default, selected from the rows
    precision: str = "bfloat16"

    basis = "reconstructed"
    source = (
        "Li, Zhao and Guo, Conditional restricted Boltzmann machines for multi-label learning with "
        "incomplete labels, AISTATS 2015"
    )
    recordable = True
    gives_probabilities = True
    authors: ClassVar = {"weight_decay": 1e-3}
    search_space: ClassVar = {"weight_decay": [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0]}
    quick: ClassVar = {"hidden": 8, "epochs": 3}

    def set_up(self, fitted: Training) -> None:
        super().set_up(fitted)
        self.weight_decay_ = self.weight_decay or logistic_penalty(fitted.X, fitted, self.random_state)

    def network(self) -> Machine:
        return Machine(self.feature_count_, self.hidden, self.label_count_)

    def initialise(self, network: Machine, fitted: Training) -> None:
        """W and b start at the optimum for G = 0, which is one logistic regression for each label."""
        C = 1 / (self.weight_decay_ * len(fitted.Y))
        model = fit_logistic(fitted.X, fitted.Y, C, fitted.known, tolerance=INITIAL_TOLERANCE)
        network.field.weight.copy_(torch.tensor(model.weights))
        network.field.bias.copy_(torch.tensor(model.bias))

    def loss(self, network: Machine, batch: Batch) -> Tensor:
        field = network.field(batch.inputs)
        with torch.no_grad():
            positive = batch.Y
            if batch.known is not None:
                positive = positive + (1 - batch.known) * (network.mean_field(field, batch) > 0)
            negative = network.gibbs(field, positive, self.sweeps)
        return (network.free_energy(field, positive) - network.free_energy(field, negative)).mean()

    def adjust_gradients(self, network: Machine) -> None:
        for weight in (network.field.weight, network.G):
            add_decay(weight, self.weight_decay_)

    def penalty(self, network: Machine) -> float:
        return self.weight_decay_ / 2 * float(network.field.weight.square().sum() + network.G.square().sum())

    def finish(self, fitted: Training, held: Training) -> None:
        self.threshold_ = best_threshold(held.labels, self.scores(held.X), "micro_f1")

    def decide(self, X: Matrix, scores: np.ndarray) -> np.ndarray:
        return scores >= self.threshold_
