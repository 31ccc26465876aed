"""XML-CNN: convolutions, dynamic max pooling and a bottleneck."""

from dataclasses import dataclass, field
from typing import Annotated, ClassVar

from torch import Tensor, nn, optim

from mlcbench.methods.label_attention.base import TextNetwork, recordable_adam
from mlcbench.methods.label_attention.buckets import Padded
from mlcbench.methods.label_attention.pooled_convolution import PooledConvolution
from mlcbench.methods.neural.layers import dropout, log_odds
from mlcbench.methods.training import Training
from mlcbench.parameters import Count, Rule, Weight, at_least

FEW_LABELS = 100  # with thousands, the loss stops falling at the rate that suits a few
WINDOWS = Rule(
    "a list of whole numbers of at least 1",
    lambda sizes: isinstance(sizes, list | tuple) and bool(sizes) and all(map(at_least(1).accepts, sizes)),
)


class Network(nn.Module):
    """XML-CNN's layers, from word ids to labels."""

    def __init__(self, method: "XMLCNN") -> None:
        super().__init__()
        self.words = method.word_vectors()
        self.maxima = PooledConvolution(method.word_width_, method.windows, method.filters, method.chunks)
        self.bottleneck = nn.Linear(len(method.windows) * method.filters * method.chunks, method.width)
        self.output = nn.Linear(method.width, method.label_count_)

    def forward(self, text: Padded) -> Tensor:
        features = self.maxima(self.words(text.ids), text.lengths).relu()
        return self.output(dropout(self.bottleneck(features).relu(), self.words.rate, self.training))


@dataclass(kw_only=True, eq=False)
class XMLCNN(TextNetwork[Network]):
    """min Σ_j cross-entropy(y_j, σ(z_j)), with z = W2 ReLU(W1 p), where p holds, for each filter w and
    each of a document's `chunks`, max_t ReLU(w·[x_t, ..., x_t+window−1] + b).

    Chunks divide the document's own length, and a window reads zeros past its end.
    """

    windows: Annotated[list[int], WINDOWS] = field(default_factory=lambda: [2, 4, 8])  # in words
    filters: Count = 128  # for each window
    chunks: Count = 2  # parts of a document that are pooled apart
    width: Count = 256  # of the bottleneck
    dropout: float = 0.2
    learning_rate: Weight | None = None  # type: ignore[assignment]  # by default, by the number of labels

    authors: ClassVar[dict[str, object]] = TextNetwork.authors | {
        "filters": 256,
        "width": 512,
        "learning_rate": 5e-4,
        "epochs": 50,
        "patience": 5,
    }
    basis = "reconstructed"
    source = "Liu, Chang, Wu, Yang. Deep learning for extreme multi-label text classification. SIGIR 2017"
    quick = TextNetwork.quick | {
        "tokens": {"dimensions": 24},
        "windows": [1, 2],
        "filters": 24,
        "width": 32,
        "epochs": 10,
        "learning_rate": 0.01,
    }

    def network(self) -> Network:
        return Network(self)

    def initialise(self, network: Network, fitted: Training) -> None:
        super().initialise(network, fitted)
        network.output.bias.copy_(log_odds(fitted.labels))

    def optimiser(self, network: Network) -> optim.Optimizer:
        usual = 3e-3 if self.label_count_ <= FEW_LABELS else 1e-3
        return recordable_adam(network, usual if self.learning_rate is None else self.learning_rate)

    def cells(self, n: int) -> int:
        return n * max(self.filters, self.word_width_)
