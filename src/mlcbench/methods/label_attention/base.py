"""The base of the networks that read word ids."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import nn

from mlcbench.data.features import Tokens
from mlcbench.methods.base import Artefacts
from mlcbench.methods.label_attention.buckets import Buckets
from mlcbench.methods.label_attention.layers import WordVectors
from mlcbench.methods.neural.base import Net, NeuralMethod
from mlcbench.methods.own_threshold import ThresholdMethod
from mlcbench.methods.presets import PresetMethod
from mlcbench.methods.training import Training
from mlcbench.parameters import Dropout


@dataclass(kw_only=True, eq=False)
class TextNetwork(NeuralMethod[Tokens, Net], ThresholdMethod[Tokens]):
    """A subclass's network keeps its `word_vectors()` as `words`, and reads `buckets.Padded`."""

    epochs: int = 20
    patience: int | None = None
    precision: str = "bfloat16"
    dropout: Dropout = 0.3  # on the word vectors

    takes = ("text",)
    text_as = "tokens"
    stop_on = "ndcg@5"
    recordable = True
    gives_probabilities = True
    quick: ClassVar = {
        "tokens": {"dimensions": 16},
        "epochs": 8,
        "batch_size": 16,
        "learning_rate": 0.02,
    }

    def cells(self, n: int) -> int:
        """The size of the largest activation for one document of n words, which bounds a micro-batch."""
        raise NotImplementedError

    def set_up(self, fitted: Training) -> None:
        self.word_count_, self.word_width_ = fitted.X.vectors.shape
        self.named_labels_: int | None = None  # how many labels' names gave a vector, if names are used

    def word_vectors(self, trained: bool = True) -> WordVectors:
        """A layer of the right size. Unless `trained`, its vectors stay as they start."""
        return WordVectors(self.word_count_, self.word_width_, self.dropout, trained)

    def initialise(self, network: Net, fitted: Training) -> None:
        network.get_parameter("words.weight").copy_(torch.tensor(fitted.X.vectors))

    def optimiser(self, network: Net) -> torch.optim.Optimizer:
        return recordable_adam(network, self.learning_rate)

    def batching(self, X: Tokens, device: torch.device) -> Buckets:
        return Buckets(X, device, self.cells)

    def finish(self, fitted: Training, held: Training) -> None:
        self.learn_threshold(held)

    def artefacts(self, X: Tokens) -> Artefacts:
        sizes = {
            "words": self.word_count_,
            "dimensions": self.word_width_,
            "named_labels": self.named_labels_,
        }
        vocabulary = {name: [size] for name, size in sizes.items() if size is not None}
        return super().artefacts(X) | {"vocabulary": vocabulary} | departures(self)


def recordable_adam(
    network: nn.Module, rate: float, betas: tuple[float, float] = (0.9, 0.999)
) -> torch.optim.Adam:
    """Fused Adam that a CUDA graph may record. PyTorch warns if it is `capturable` at other times."""
    trained = [weight for weight in network.parameters() if weight.requires_grad]
    adam = torch.optim.Adam(trained, rate, betas, fused=True)
    if trained[0].is_cuda:
        adam.register_step_pre_hook(
            lambda self, *_: self.param_groups[0].update(capturable=torch.cuda.is_current_stream_capturing())
        )
    return adam


def departures(method: PresetMethod) -> Artefacts:
    """The settings that differ from the published ones."""
    defaults = type(method)(preset="authors").get_params()
    changed = {name: value for name, value in method.get_params().items() if value != defaults[name]}
    names = [name for name in changed if name not in ("tokens", "device", "random_state", "preset")]
    used, default = ([str(values[name]) for name in names] for values in (changed, defaults))
    return {"departures": {"setting": names, "used": used, "default": default}} if names else {}
