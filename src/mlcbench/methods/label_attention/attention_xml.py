"""AttentionXML: label-wise attention over a BiLSTM, with a tree for many labels."""

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from mlcbench.data.labels import Labels
from mlcbench.methods.label_attention.base import TextNetwork
from mlcbench.methods.label_attention.buckets import Padded
from mlcbench.methods.label_attention.label_tree import grow_tree, parent_labels
from mlcbench.methods.label_attention.layers import BiLSTM, over_words
from mlcbench.methods.neural.batches import Batch
from mlcbench.methods.neural.devices import find_device
from mlcbench.methods.neural.layers import cross_entropy, dropout, log_odds
from mlcbench.methods.neural.loop import score_rows
from mlcbench.methods.training import Training
from mlcbench.parameters import Count, Dropout, at_least
from mlcbench.preprocess.tfidf import tfidf_of_ids
from mlcbench.seeds import derive_seed


class Level(nn.Module):
    """The model of one level's nodes."""

    def __init__(self, method: "AttentionXML", nodes: int) -> None:
        super().__init__()
        self.encoder, self.rate = BiLSTM(method.word_width_, method.width), method.state_dropout
        self.Wa = nn.Parameter(nn.init.xavier_uniform_(torch.empty(nodes, 2 * method.width)))
        self.hidden = nn.Linear(2 * method.width, method.scorer_width)
        self.output = nn.Linear(method.scorer_width, 1)

    def forward(self, X: Tensor, text: Padded, nodes: Tensor | None) -> Tensor:
        """The logits of all nodes, or of each document's own `nodes`."""
        H = dropout(self.encoder(X, text.lengths), self.rate, self.training)
        A = over_words(H @ (self.Wa if nodes is None else functional.embedding(nodes, self.Wa)).mT, text).mT
        # Attention averages, so the linear layer may come first: cheaper with fewer words than nodes.
        hidden = A @ self.hidden(H) if H.shape[1] < A.shape[1] else self.hidden(A @ H)
        return self.output(hidden.relu())[..., 0]


class Network(nn.Module):
    """`live` is trained, and `averaged` predicts. `level` is the deepest one in use."""

    offsets: Tensor

    def __init__(self, method: "AttentionXML") -> None:
        super().__init__()
        self.sizes, self.beam = [*map(len, method.tree_), method.label_count_], method.beam
        self.words = method.word_vectors()
        self.live: Any = nn.ModuleList(Level(method, nodes) for nodes in self.sizes)
        self.averaged = deepcopy(self.live).requires_grad_(False)
        for level, children in enumerate(method.tree_, 1):
            self.register_buffer(f"children{level}", torch.tensor(children), persistent=False)
        offsets = getattr(method, "offsets_", 0.0)  # models saved before `label_odds` existed have none
        self.register_buffer("offsets", torch.tensor(offsets), persistent=False)
        self.level, self.training_parents = len(method.tree_), torch.empty(0)

    def children_of(self, level: int, parents: Tensor) -> Tensor:
        """For each row, the nodes below its `parents` at this level of the tree."""
        return self.get_buffer(f"children{level}")[parents].flatten(1)

    def forward(self, text: Padded) -> Tensor:
        """The product of the probabilities along each node's path; 0 for a node outside the beam."""
        X = self.words(text.ids)
        chances = (self.averaged[0](X, text, None) + self.offsets).double().sigmoid()
        for level in range(1, self.level + 1):
            above, parents = chances.topk(min(self.beam, chances.shape[1]))
            nodes = self.children_of(level, parents)
            given = self.averaged[level](X, text, nodes.clamp(min=0)).double().sigmoid() * (nodes >= 0)
            joint = (above[..., None] * given.unflatten(1, (parents.shape[1], -1))).flatten(1)
            chances = joint.new_zeros(len(X), self.sizes[level]).scatter_add_(1, nodes.clamp(min=0), joint)
        return chances


@dataclass(kw_only=True, eq=False)
class AttentionXML(TextNetwork[Network]):
    """min Σ_j cross-entropy(y_j, σ(w·ReLU(W m_j + b) + c)), with m_j = Σ_t softmax_t(a_j·h_t) h_t.

    The weights of the later epochs are averaged. With more than `widest` labels, each level of a label tree
    has such a model, which starts from the one above and learns only the children of each document's `beam`
    best parents, the true ones first. Word vectors learn only with the top level.

    Ours: labels share c, so from few rows the network cannot even learn which are common. `label_odds` adds
    each top-level node's training log-odds to its logit.
    """

    width: Count = 64  # of each direction
    scorer_width: Count = 128  # rows of W
    dropout: float = 0.2
    state_dropout: Dropout = 0.2  # on the states h
    learning_rate: float = 0.01
    label_odds: bool = True  # a fixed bias for each label
    average_from: Count = 10  # the first epoch in the average
    widest: Count = 1000  # the most nodes in the top level
    leaf_size: Annotated[int, at_least(2)] = 8  # the most children of a parent
    beam: Count = 32  # parents kept at each level

    authors: ClassVar[dict[str, object]] = TextNetwork.authors | {
        "width": 256,
        "scorer_width": 256,
        "state_dropout": 0.5,
        "batch_size": 40,
        "epochs": 30,
        "train_words": False,
        "label_odds": False,
    }
    basis = "authors' code"
    source = "You, Zhang, Wang, Dai, Mamitsuka, Zhu. AttentionXML. NeurIPS 2019"
    quick = TextNetwork.quick | {
        "tokens": {"dimensions": 24},
        "width": 16,
        "scorer_width": 16,
        "state_dropout": 0.1,
        "epochs": 12,
        "learning_rate": 0.03,
    }

    def set_up(self, fitted: Training) -> None:
        super().set_up(fitted)
        features = tfidf_of_ids(fitted.X.ids, fitted.X.offsets, self.word_count_)
        seed = derive_seed(self.random_state, "tree")
        self.tree_ = grow_tree(features, fitted.Y, self.leaf_size, self.widest, seed)
        odds = log_odds(self._at_level(fitted, 0).labels).numpy()
        self.offsets_ = (odds - odds.mean()) * self.label_odds

    def network(self) -> Network:
        return Network(self)

    def train(self, network: Network, fitted: Training, held: Training | None) -> None:
        for level in range(len(self.tree_) + 1):
            rows = self._at_level(fitted, level)
            if level:
                network.words.requires_grad_(False)  # the levels above read them too
                self._choose_parents(network, self._at_level(fitted, level - 1))
                above = network.averaged[level - 1].state_dict()
                network.live[level].load_state_dict(above | {"Wa": network.live[level].Wa})
            else:
                network.live[0].output.bias.data.copy_(log_odds(rows.labels).mean())
            network.level = level
            network.live.requires_grad_(False)[level].requires_grad_(True)
            super().train(network, rows, held and self._at_level(held, level))

    def loss(self, network: Network, batch: Batch) -> Tensor:
        text, model = batch.inputs, network.live[network.level]
        if not network.level:
            return cross_entropy(model(network.words(text.ids), text, None) + network.offsets, batch)
        children = network.children_of(network.level, network.training_parents[batch.index])
        nodes, counted = children.clamp(min=0), (children >= 0).float()
        counted = counted if batch.known is None else counted * batch.known.gather(1, nodes)
        candidates = replace(batch, Y=batch.Y.gather(1, nodes), known=counted)
        return cross_entropy(model(network.words(text.ids), text, nodes), candidates)

    def after_epoch(self, network: Network, epoch: int) -> None:
        super().after_epoch(network, epoch)
        live, averaged = network.live[network.level], network.averaged[network.level]
        for mean, weight in zip(averaged.parameters(), live.parameters(), strict=True):
            mean.lerp_(weight, 1 / max(1, epoch - self.average_from + 1))

    def output(self, network: Network, inputs: Padded) -> Tensor:
        return network(inputs)

    def cells(self, n: int) -> int:
        nodes = max(len(self.tree_[0]), self.beam * self.leaf_size) if self.tree_ else self.label_count_
        return max(n, nodes) * max(self.width, min(n, nodes))

    def _at_level(self, data: Training, level: int) -> Training:
        labels = data.labels
        for children in reversed(self.tree_[level:]):
            labels = parent_labels(labels, children)
        return replace(data, truth=Labels.from_matrix(labels))

    def _choose_parents(self, network: Network, above: Training) -> None:
        device = find_device(self.device)
        merit = score_rows(self, network, self.batching(above.X, device)) + 2 * above.Y
        network.training_parents = (
            torch.from_numpy(merit).topk(min(self.beam, merit.shape[1])).indices.to(device)
        )
