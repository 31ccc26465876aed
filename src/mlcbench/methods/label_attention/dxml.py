"""DXML: documents and labels embedded in one space, then nearest neighbours."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from mlcbench.methods.base import Artefacts
from mlcbench.methods.label_attention.base import departures, recordable_adam
from mlcbench.methods.label_attention.deepwalk import deepwalk
from mlcbench.methods.label_attention.scattered_rows import ScatteredRows
from mlcbench.methods.neural.base import NeuralMethod
from mlcbench.methods.neural.batches import Bags, Batch, Batching
from mlcbench.methods.neural.devices import find_device
from mlcbench.methods.neural.layers import FeatureLayer, dropout
from mlcbench.methods.neural.loop import score_rows
from mlcbench.methods.own_threshold import ThresholdMethod
from mlcbench.methods.training import Training
from mlcbench.numerics.kmeans import kmeans
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.neighbours import nearest_neighbours, neighbour_graph
from mlcbench.parameters import Count, Dropout
from mlcbench.seeds import derive_seed


class Network(nn.Module):
    """DXML's map from features to the labels' embedding space."""

    V: Tensor

    def __init__(self, method: "DXML") -> None:
        super().__init__()
        self.hidden, self.rate = FeatureLayer(method.feature_count_, method.width), method.dropout
        self.output = nn.Linear(method.width, method.embedding_width_)
        self.register_buffer("V", torch.zeros(method.label_count_, method.embedding_width_))

    def forward(self, x: Tensor | Bags) -> Tensor:
        return functional.normalize(
            self.output(dropout(self.hidden(x).relu(), self.rate, self.training)).float()
        )


@dataclass(kw_only=True, eq=False)
class DXML(NeuralMethod[Matrix, Network], ThresholdMethod[Matrix]):
    """min Σ smooth-L1(f(x) − normalise(yᵀV)), where f(x) = normalise(W2 ReLU(W1 x)) and V holds the labels'
    DeepWalk vectors.

    A label's score is its frequency among the training rows nearest to f(x) in the nearest k-means
    cluster. Its frequency in all training rows breaks ties.
    """

    width: Count = 256  # of the hidden layer
    embedding_width: Count | None = None  # by default 100, or 300 for more than 1,000 labels
    neighbours: Count = 20  # training rows that vote
    cluster_rows: Count = 6000  # training rows for each cluster
    dropout: Dropout = 0.5  # on the hidden layer
    learning_rate: float = 3e-3
    epochs: int = 50
    patience: int | None = 4

    authors: ClassVar[dict[str, object]] = ThresholdMethod.authors | {
        "width": 512,
        "dropout": 0.2,
        "learning_rate": 1e-3,
        "epochs": 30,
        "patience": None,
    }
    basis = "reconstructed"
    source = "Zhang, Yan, Wang, Zha. Deep extreme multi-label learning. ICMR 2018"
    masks_unknown = False
    stop_on = "ndcg@5"
    recordable = True
    quick: ClassVar = {
        "width": 32,
        "embedding_width": 8,
        "neighbours": 5,
        "epochs": 8,
        "batch_size": 16,
        "learning_rate": 0.01,
    }

    def set_up(self, fitted: Training) -> None:
        self.feature_count_ = fitted.X.shape[1]
        self.embedding_width_ = self.embedding_width or (300 if self.label_count_ > 1000 else 100)
        self.labels_ = sparse.csr_matrix(fitted.Y)

    def network(self) -> Network:
        return Network(self)

    def initialise(self, network: Network, fitted: Training) -> None:
        seed = derive_seed(self.random_state, "walks")
        network.V.copy_(
            torch.from_numpy(deepwalk(fitted.Y, self.embedding_width_, seed, find_device(self.device)))
        )

    def batching(self, X: Matrix, device: torch.device) -> Batching:
        return ScatteredRows(X, device) if device.type == "cuda" else super().batching(X, device)

    def optimiser(self, network: Network) -> torch.optim.Optimizer:
        return recordable_adam(network, self.learning_rate)

    def train(self, network: Network, fitted: Training, held: Training | None) -> None:
        self._fitted_rows = self.batching(fitted.X, find_device(self.device))
        super().train(network, fitted, held)
        self.memory_ = score_rows(self, network, self._fitted_rows)
        del self._fitted_rows

    def loss(self, network: Network, batch: Batch) -> Tensor:
        target = functional.normalize((batch.Y @ network.V).float())
        return functional.smooth_l1_loss(network(batch.inputs), target, reduction="sum") / len(target)

    def output(self, network: Network, inputs: Tensor | Bags) -> Tensor:
        return network(inputs)

    def after_epoch(self, network: Network, epoch: int) -> None:
        if self.validation_share:
            self.memory_ = score_rows(self, network, self._fitted_rows)

    def criterion(self, labels: np.ndarray, scores: np.ndarray) -> float | None:
        return super().criterion(labels, self._votes(scores, np.arange(len(self.memory_))))

    def finish(self, fitted: Training, held: Training) -> None:
        self.centres_ = self.memory_.mean(axis=0, keepdims=True)
        if (count := math.ceil(len(self.memory_) / self.cluster_rows)) > 1:
            from sklearn.cluster import kmeans_plusplus

            starts = kmeans_plusplus(
                self.memory_, count, random_state=derive_seed(self.random_state, "clusters")
            )[1]
            self.centres_ = kmeans(self.memory_, starts).centres
        occupied, self.clusters_ = np.unique(self._cluster_of(self.memory_), return_inverse=True)
        self.centres_ = self.centres_[occupied]
        self.learn_threshold(held)

    def scores(self, X: Matrix) -> np.ndarray:
        scores = np.empty((X.shape[0], self.label_count_))
        if len(scores):
            embedded = super().scores(X)
            clusters = self._cluster_of(embedded)
            for cluster in np.unique(clusters):
                rows = clusters == cluster
                scores[rows] = self._votes(embedded[rows], np.flatnonzero(self.clusters_ == cluster))
        return scores

    def artefacts(self, X: Matrix) -> Artefacts:
        return super().artefacts(X) | departures(self)

    def _cluster_of(self, embedded: np.ndarray) -> np.ndarray:
        return nearest_neighbours(self.centres_, 1, embedded)[0][:, 0]

    def _votes(self, embedded: np.ndarray, members: np.ndarray) -> np.ndarray:
        nearest, _ = nearest_neighbours(self.memory_[members], self.neighbours, embedded)
        votes = (neighbour_graph(members[nearest], len(self.memory_)) @ self.labels_).toarray()
        frequency = self.labels_.getnnz(axis=0) / (len(self.memory_) + 1)
        return (votes + frequency) / (nearest.shape[1] + 1)
