"""C2AE: an autoencoder of the labels whose code is aligned with a code of the features."""

from dataclasses import dataclass
from math import ceil
from typing import Annotated, ClassVar

import numpy as np
import torch
from scipy.special import expit, logit
from torch import Tensor, nn

from mlcbench.methods.label_dependency.tabular import TabularNetwork, add_decay
from mlcbench.methods.neural.batches import Bags, Batch
from mlcbench.methods.neural.layers import FeatureLayer, log_odds
from mlcbench.methods.own_threshold import ThresholdMethod, cardinality_threshold
from mlcbench.methods.selection import best_factor
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.overlap import micro_and_macro_f1
from mlcbench.parameters import Count, Weight, between

SLOPE = 0.1  # of the leaky ReLU
SHARPNESS = 5.0  # of the ranking error
SQUARES_DECAY = 0.9  # RMSprop's
CERTAINTY = 1e-12  # no score is taken to be nearer to 0 or 1
LEAST_STEPS = 10  # in an epoch


class Coders(nn.Module):
    """Fx, Fe and Fd, each without its last activation."""

    def __init__(self, features: int, hidden: int, code: int, labels: int) -> None:
        super().__init__()
        leaky = nn.LeakyReLU(SLOPE)
        self.Fx = nn.Sequential(FeatureLayer(features, hidden), leaky, nn.Linear(hidden, hidden), leaky)
        self.Fx.append(nn.Linear(hidden, code))
        self.Fe = nn.Sequential(nn.Linear(labels, hidden), leaky, nn.Linear(hidden, code))
        self.Fd = nn.Sequential(nn.Linear(code, hidden), leaky, nn.Linear(hidden, labels))
        for coder in (self.Fx, self.Fe, self.Fd):  # the initial weights of the authors' code
            *inner, last = (layer for layer in coder if isinstance(layer, FeatureLayer | nn.Linear))
            for layer in inner:
                nn.init.uniform_(layer.weight, -0.01, 0.01)
                nn.init.uniform_(layer.bias, 0, 0.1)
            nn.init.xavier_uniform_(last.weight, gain=4)
            nn.init.zeros_(last.bias)

    def matrices(self) -> list[nn.Parameter]:
        """The weights that decay: all but the biases."""
        return [weight for weight in self.parameters() if weight.ndim == 2]

    def forward(self, x: Tensor | Bags) -> Tensor:
        return self.Fd(centred_sigmoid(self.Fx(x)))


def centred_sigmoid(z: Tensor) -> Tensor:
    """σ(z) − ½, in a form that keeps its digits near 0."""
    return (z / 2).tanh() / 2


def whitening(C: Tensor) -> Tensor:
    """‖CᵀC − I‖² = ‖CᵀC‖² − 2‖C‖² + K, and ‖CᵀC‖ = ‖CCᵀ‖, so the smaller product serves."""
    gram = (C.T @ C if len(C) > C.shape[1] else C @ C.T).float()
    return gram.square().sum() - 2 * gram.trace() + C.shape[1]


def pairwise_error(outputs: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
    """E_n = the mean over positives p and negatives q of exp(5(o_q − o_p)); 0 if either set is empty."""
    powers = (SHARPNESS * outputs).exp()
    return (_shares(positive) / powers).sum(dim=1) * (_shares(negative) * powers).sum(dim=1)


def _shares(members: Tensor) -> Tensor:
    return members / members.sum(dim=1, keepdim=True).clamp(min=1)


@dataclass(kw_only=True, eq=False)
class C2AE(TabularNetwork[Coders], ThresholdMethod[Matrix]):
    """‖Cx − Ce‖² + ½(‖CxᵀCx − I‖² + ‖CeᵀCe − I‖²) + α Σ_n E_n + δ‖weights‖²,  for each batch.

    Cx = σ(Fx(X)) − ½ and Ce = σ(Fe(Y)) − ½ are B x K codes. E_n is the ranking error of the decoded labels
    σ(Fd(Ce)). Scores are σ(Fd(Cx)). `calibrate` centres each label's logits on its log-odds, and scales
    them to suit the held-out rows.
    """

    alpha: Weight = 0.1  # α
    hidden: Count = 512  # units in each hidden layer
    code_share: Annotated[float, between(0, 10)] = 0.8  # K / L
    weight_decay: Weight = 1e-3  # δ
    momentum: Annotated[float, between(0, 1)] = 0.99  # RMSprop's
    calibrate: bool = True  # the ranking error leaves the scores far from probabilities
    epochs: int = 50
    batch_size: int = 500
    learning_rate: float = 1e-4
    decay: float = 0.98
    patience: int | None = None
    precision: str = "bfloat16"

    basis = "authors' code"
    source = "Yeh, Wu, Ko and Wang, Learning deep latent spaces for multi-label classification, AAAI 2017"
    authors: ClassVar = {"calibrate": False, "threshold": 0.5}
    search_space: ClassVar = {"alpha": [0.1, 1.0, 10.0]}
    quick: ClassVar = {"hidden": 32, "epochs": 10, "learning_rate": 2e-3, "momentum": 0.8}

    def set_up(self, fitted: Training) -> None:
        super().set_up(fitted)
        self.step_rows_ = self.rows_per_step(len(fitted.labels))  # B; the objective is taken per row

    def network(self) -> Coders:
        code = max(1, round(self.code_share * self.label_count_))
        return Coders(self.feature_count_, self.hidden, code, self.label_count_)

    def rows_per_step(self, rows: int) -> int:
        return min(self.batch_size, ceil(rows / LEAST_STEPS))

    def optimiser(self, network: Coders) -> torch.optim.Optimizer:
        return torch.optim.RMSprop(
            network.parameters(), self.learning_rate, SQUARES_DECAY, momentum=self.momentum
        )

    def loss(self, network: Coders, batch: Batch) -> Tensor:
        positive, negative = batch.Y, (1 if batch.known is None else batch.known) - batch.Y
        encoded = positive if batch.known is None else _shares(positive) - _shares(negative)
        Cx, Ce = centred_sigmoid(network.Fx(batch.inputs)), centred_sigmoid(network.Fe(encoded))
        alignment = (Cx - Ce).float().square().sum() + (whitening(Cx) + whitening(Ce)) / 2
        error = pairwise_error(network.Fd(Ce).float().sigmoid(), positive, negative).sum()
        return (alignment + self.alpha * error) / self.step_rows_

    def adjust_gradients(self, network: Coders) -> None:
        for weight in network.matrices():
            add_decay(weight, 2 * self.weight_decay / self.step_rows_)

    def penalty(self, network: Coders) -> float:
        squares = sum(weight.square().sum() for weight in network.matrices())
        return self.weight_decay * float(squares) / self.step_rows_

    def criterion(self, labels: np.ndarray, scores: np.ndarray) -> float | None:
        """Micro-F1 + macro-F1 at the model's own kind of cut. At ½, rare labels would favour low scores."""
        if not (labels >= 0).any():
            return None
        cut = cardinality_threshold(scores, labels, self.cut) if self.threshold is None else self.threshold
        return sum(micro_and_macro_f1(labels, scores >= cut))

    def finish(self, fitted: Training, held: Training) -> None:
        if self.calibrate:
            logits, usual = self._logits(held.X), log_odds(fitted.labels).numpy()
            self.slope_ = best_factor(usual, logits - logits.mean(axis=0), held.labels)
            self.offsets_ = usual - self.slope_ * logits.mean(axis=0)
        self.learn_threshold(held)

    def scores(self, X: Matrix) -> np.ndarray:
        return expit(self.slope_ * self._logits(X) + self.offsets_) if self.calibrate else super().scores(X)

    def _logits(self, X: Matrix) -> np.ndarray:
        return logit(super().scores(X).clip(CERTAINTY, 1 - CERTAINTY))
