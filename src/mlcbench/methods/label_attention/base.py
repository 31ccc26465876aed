"""The base of the networks that read word ids."""

from dataclasses import dataclass
from math import ceil
from typing import ClassVar

import torch
from torch import nn

from mlcbench.data.features import Tokens
from mlcbench.errors import Declined
from mlcbench.methods.base import Artefacts
from mlcbench.methods.label_attention.buckets import Buckets
from mlcbench.methods.label_attention.epoch_mean import EpochMean
from mlcbench.methods.label_attention.layers import WordVectors
from mlcbench.methods.neural.base import Net, NeuralMethod
from mlcbench.methods.own_threshold import ThresholdMethod
from mlcbench.methods.presets import PresetMethod
from mlcbench.methods.training import Training
from mlcbench.parameters import Dropout

# Without a `batch_size`, an epoch has about LEAST_STEPS steps, or more once batches reach their largest.
LEAST_STEPS, SMALLEST_BATCH, LARGEST_BATCH = 25, 8, 64


@dataclass(kw_only=True, eq=False)
class TextNetwork(NeuralMethod[Tokens, Net], ThresholdMethod[Tokens]):
    """A subclass's network keeps its `word_vectors()` as `words`, and reads `buckets.Padded`."""

    epochs: int = 50
    patience: int | None = 4
    batch_size: int | None = None  # type: ignore[assignment]  # by default 64, or less for few rows
    learning_rate: float = 5e-3
    precision: str = "bfloat16"
    dropout: Dropout = 0.3  # on the word vectors
    train_words: bool = True  # false leaves the word vectors as they start
    average: bool = True  # each epoch ends on the mean of the weights in its second half
    centre_gradients: bool = True  # each unit's gradient has mean 0 over its inputs

    authors: ClassVar[dict[str, object]] = ThresholdMethod.authors | {
        "epochs": 20,
        "patience": None,
        "batch_size": 64,
        "learning_rate": 1e-3,
        "average": False,
        "centre_gradients": False,
    }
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
        self.epoch_steps_ = ceil(len(fitted.X) / self.rows_per_step(len(fitted.X)))
        self.named_labels_: int | None = None  # how many labels' names gave a vector, if names are used

    def decline_past(self, max_labels: int | None) -> None:
        """For a network whose work on each document grows with all the labels."""
        if max_labels and self.label_count_ > max_labels:
            raise Declined(
                f"it reads each document once for each of {self.label_count_:,} labels, and max_labels is "
                f"{max_labels:,}; raise that, or use attention_xml"
            )

    def word_vectors(self) -> WordVectors:
        """A layer of the right size."""
        return WordVectors(self.word_count_, self.word_width_, self.dropout, self.train_words)

    def initialise(self, network: Net, fitted: Training) -> None:
        network.get_parameter("words.weight").copy_(torch.tensor(fitted.X.vectors))

    def optimiser(self, network: Net) -> torch.optim.Optimizer:
        return recordable_adam(network, self.learning_rate)

    def batching(self, X: Tokens, device: torch.device) -> Buckets:
        return Buckets(X, device, self.cells)

    def rows_per_step(self, rows: int) -> int:
        return self.batch_size or min(max(rows // LEAST_STEPS, SMALLEST_BATCH), LARGEST_BATCH)

    def before_step(self, network: Net, step: int) -> None:
        if self.average:
            if not step:
                self._mean = EpochMean(network, self.epoch_steps_)
            self._mean.see(step)

    def adjust_gradients(self, network: Net) -> None:
        # Where all inputs are positive, Adam would move a unit's weights the same way at once and kill it.
        for layer in network.modules() if self.centre_gradients else ():
            if isinstance(layer, nn.Linear) and (gradient := layer.weight.grad) is not None:
                gradient -= gradient.mean(1, keepdim=True)

    def after_epoch(self, network: Net, epoch: int) -> None:
        if self.average:
            vars(self).pop("_mean").replace_weights()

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
