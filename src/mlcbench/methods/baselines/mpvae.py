"""MPVAE: a variational autoencoder of the labels, with a multivariate probit model as its output."""

from dataclasses import dataclass
from math import log
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.special import ndtr, ndtri

from mlcbench.methods.label_dependency.c2ae import SHARPNESS, pairwise_error
from mlcbench.methods.label_dependency.tabular import glorot
from mlcbench.methods.neural.base import NeuralMethod
from mlcbench.methods.neural.batches import Bags, Batch
from mlcbench.methods.neural.layers import FeatureLayer, dropout, log_odds
from mlcbench.methods.own_threshold import ThresholdMethod
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.thresholds import best_threshold
from mlcbench.parameters import Count, Dropout, Weight

DIVERGENCE_WEIGHT = 1.1  # β
SMOOTHING = 1e-6  # keeps probabilities from 0 and 1
MAX_LOG_VARIANCE = 20.0  # an outlying row would otherwise overflow the divergence
MAX_RANK = 1000  # of the labels' covariance


class Perceptron(nn.Module):
    """ReLU layers on the features and, if `further` is not 0, on that many further inputs."""

    def __init__(self, features: int, further: int, widths: list[int], rate: float) -> None:
        super().__init__()
        self.first, self.rate = FeatureLayer(features, widths[0]), rate
        if further:
            self.further = nn.Parameter(nn.init.xavier_uniform_(torch.empty(further, widths[0])))
        self.later = nn.ModuleList(map(glorot, widths, widths[1:]))

    def forward(self, x: Tensor | Bags, further: Tensor | None = None) -> Tensor:
        hidden = self.first(x) if further is None else self.first(x) + further @ self.further
        for layer in self.later:
            hidden = layer(dropout(hidden.relu(), self.rate, self.training))
        return hidden


class Branches(nn.Module):
    """The two encoders, which give a code's mean and log-variance; the shared decoder; and the factor R."""

    def __init__(self, features: int, labels: int, hidden: int, latent: int, rate: float) -> None:
        super().__init__()
        self.label_encoder = Perceptron(features, labels, [2 * hidden, hidden, 2 * latent], rate)
        self.feature_encoder = Perceptron(features, 0, [hidden, 2 * hidden, hidden, 2 * latent], rate)
        self.decoder = Perceptron(features, latent, [hidden, 2 * hidden], 0)
        self.label_head, self.feature_head = glorot(2 * hidden, labels), glorot(2 * hidden, labels)
        self.R = nn.Parameter(nn.init.xavier_uniform_(torch.empty(labels, min(labels, MAX_RANK))))

    def spreads(self) -> Tensor:
        """Each label's standard deviation under the covariance I + RRᵀ."""
        return (1 + self.R.square().sum(dim=1)).sqrt()

    def forward(self, x: Tensor | Bags) -> Tensor:
        """Each label's probit at the code's mean, by E Φ(m + Rε) = Φ(m / spread)."""
        mean, _ = gaussian(self.feature_encoder(x))
        return self.feature_head(self.decoder(x, mean).relu()) / self.spreads()


def gaussian(encoded: Tensor) -> tuple[Tensor, Tensor]:
    """An encoder's output as a mean and a log-variance."""
    mean, log_variance = encoded.float().chunk(2, dim=1)
    return mean, log_variance.clamp(-MAX_LOG_VARIANCE, MAX_LOG_VARIANCE)


def divergence(q: tuple[Tensor, Tensor], p: tuple[Tensor, Tensor]) -> Tensor:
    """KL(q ‖ p) for each row, between Gaussians with diagonal covariances."""
    log_ratio = q[1] - p[1]
    return (log_ratio.exp() - log_ratio - 1 + (q[0] - p[0]).square() / p[1].exp()).sum(dim=1) / 2


@dataclass(kw_only=True, eq=False)
class MPVAE(NeuralMethod[Matrix, Branches], ThresholdMethod[Matrix]):
    """β KL(q(z | x, y) ‖ p(z | x)) + Σ over q and p of [λ₁ NLL + λ₂ E] + (δ/2)‖weights‖²,  for each row.

    Each branch decodes x and one draw of z to means m. With P_s = Φ(m + Rε_s) for S standard normal ε_s,
    NLL = −log mean_s Π_l P_sl^y_l (1 − P_sl)^(1 − y_l), and E is a fifth of the mean of exp(5(P_sj − P_si))
    over samples s, true labels i and false labels j. New rows are scored by p's branch.
    """

    likelihood_weight: Weight = 1.0  # λ₁
    ranking_weight: Weight = 10.0  # λ₂
    samples: Count = 10  # S
    latent: Count = 50  # the size of z
    hidden: Count = 256  # units in the narrow layers; the wide ones have twice as many
    dropout: Dropout = 0.5  # in the encoders
    weight_decay: Weight = 1e-5  # δ
    patience: int | None = 20

    basis = "authors' code"
    source = (
        "Bai, Kong and Gomes, Disentangled variational autoencoder based multi-label classification "
        "with covariance-aware multivariate probit model, IJCAI 2020"
    )
    gives_probabilities = True
    authors: ClassVar = {
        "likelihood_weight": 0.1,
        "ranking_weight": 200.0,
        "samples": 100,
        "batch_size": 128,
        "epochs": 200,
        "patience": None,
        "decay": 0.99,  # they halve the rate after each third of the epochs
    }
    search_space: ClassVar = {"likelihood_weight": [0.1, 1.0, 10.0], "ranking_weight": [0.1, 10.0, 200.0]}
    quick: ClassVar = {"hidden": 16, "latent": 4, "epochs": 12, "batch_size": 32, "learning_rate": 0.01}

    def set_up(self, fitted: Training) -> None:
        self.feature_count_ = fitted.X.shape[1]

    def network(self) -> Branches:
        return Branches(self.feature_count_, self.label_count_, self.hidden, self.latent, self.dropout)

    def initialise(self, network: Branches, fitted: Training) -> None:
        for head in (network.label_head, network.feature_head):
            head.bias.copy_(ndtri(log_odds(fitted.labels).sigmoid()) * network.spreads())

    def optimiser(self, network: Branches) -> torch.optim.Optimizer:
        decaying = _decaying(network)
        others = [weight for name, weight in network.named_parameters() if name not in decaying]
        adam = torch.optim.Adam(others, self.learning_rate, fused=True)
        adam.add_param_group({"params": [*decaying.values()], "weight_decay": self.weight_decay})
        return adam

    def penalty(self, network: Branches) -> float:
        return self.weight_decay / 2 * sum(float(each.square().sum()) for each in _decaying(network).values())

    def loss(self, network: Branches, batch: Batch) -> Tensor:
        rows, device = len(batch.Y), batch.Y.device
        code_noise = torch.randn(rows, self.latent, device=device)
        label_noise = torch.randn(rows, self.samples, network.R.shape[1], device=device)
        return self.loss_under(network, batch, code_noise, label_noise)

    def loss_under(self, network: Branches, batch: Batch, code_noise: Tensor, label_noise: Tensor) -> Tensor:
        """The loss for these standard normal draws, which both branches share."""
        x, true = batch.inputs, batch.Y[:, :, None]
        false = (1 if batch.known is None else batch.known[:, :, None]) - true
        q, p = gaussian(network.label_encoder(x, batch.Y)), gaussian(network.feature_encoder(x))
        residuals = (label_noise @ network.R.T).mT.float()  # rows x labels x samples
        total = DIVERGENCE_WEIGHT * divergence(q, p)
        for (mean, log_variance), head in ((q, network.label_head), (p, network.feature_head)):
            z = mean + code_noise * (log_variance / 2).exp()
            P = ndtr(head(network.decoder(x, z).relu())[:, :, None] + residuals)
            P = P * (1 - SMOOTHING) + SMOOTHING / 2
            log_likelihoods = (true * P.log() + false * (1 - P).log()).sum(dim=1)
            total = total + self.likelihood_weight * (log(self.samples) - log_likelihoods.logsumexp(dim=1))
            total = total + self.ranking_weight * pairwise_error(P, true, false).mean(dim=1) / SHARPNESS
        return total.mean()

    def output(self, network: Branches, inputs: Tensor | Bags) -> Tensor:
        # Through the logarithm, since `ndtr` rounds the far lower tail to 0 and would tie its labels.
        return torch.special.log_ndtr(network(inputs).double()).exp()

    def finish(self, fitted: Training, held: Training) -> None:
        if self.threshold is None:
            self.threshold_ = best_threshold(held.labels, self.scores(held.X)) if held.Y.any() else self.cut


def _decaying(network: Branches) -> dict[str, nn.Parameter]:
    return {name: weight for name, weight in network.named_parameters() if weight.ndim == 2 and name != "R"}
