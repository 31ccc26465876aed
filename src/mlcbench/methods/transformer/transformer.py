"""`transformer`: a pretrained text encoder, fine-tuned."""

import copy
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
import torch

from mlcbench.methods.neural.base import NeuralMethod
from mlcbench.methods.neural.checkpoints import Progress
from mlcbench.methods.neural.layers import log_odds
from mlcbench.methods.neural.loop import Trainer
from mlcbench.methods.training import Training
from mlcbench.methods.transformer.architectures import Architecture
from mlcbench.methods.transformer.network import Classifier
from mlcbench.methods.transformer.packing import Packing, windows_of
from mlcbench.numerics.thresholds import best_threshold
from mlcbench.parameters import Count, Location, Weight, between
from mlcbench.preprocess.encoders.pretrained import find

EPOCH_FACTOR, FEWEST_EPOCHS, MOST_EPOCHS = 300, 2, 20  # epochs are the factor over the root of the rows
RATE_FACTOR = 0.35  # the encoder's rate is this over its width x layers: 1.5e-4 for MiniLM, 4e-5 for BERT
HEAD_FACTOR = 0.15  # the new layer's rate is this over the root of the steps
WARM_UP = 0.1  # the share of the steps over which the rates rise; they then fall to 0
FURTHER_RATE = 0.5  # the share of the rates at which `learn_further` peaks


@dataclass(kw_only=True, eq=False)
class Transformer(NeuralMethod[list[str], Classifier]):
    """Minimises the log loss of σ(z), where each label's z pools the encoder's token vectors by attention.

    A long text is read in windows, and the pooling spans them all. The held-out rows choose the epoch, and
    the threshold of best micro-F1.
    """

    model: Location = "sentence-transformers/all-MiniLM-L6-v2"  # a name on the Hugging Face Hub, or a folder
    window: Annotated[int, between(8, 2**16)] = 256  # tokens read at once, if the model takes so many
    max_tokens: Count = 2048  # windows that start later in a text are not read
    epochs: Count | None = None  # type: ignore[assignment]  # by default, from 20 for few rows to 2 for many
    learning_rate: Weight | None = None  # type: ignore[assignment]  # the encoder's peak; by default, by its size
    batch_size: Count = 32
    patience: Count | None = 5
    precision: str = "bfloat16"

    takes = ("text",)
    text_as = "raw"
    gives_probabilities = True
    quick: ClassVar = {"epochs": 6, "batch_size": 16}

    @property
    def held_out_for(self) -> str | None:
        """The metric for which its threshold spares a study's `held_out` rule a fit."""
        return "micro_f1" if self.validation_share else None

    def set_up(self, fitted: Training[list[str]]) -> None:
        pretrained = find(self.model)
        self.pinned_, self.tokenizer_ = pretrained.pinned, pretrained.tokenizer().to_str()
        self._pretrained = pretrained.network()
        self.architecture_ = Architecture.of(self._pretrained)

    def network(self) -> Classifier:
        return Classifier(self.architecture_.build(), self.label_count_, self.architecture_.first_position)

    def initialise(self, network: Classifier, fitted: Training[list[str]]) -> None:
        network.encoder.load_state_dict(vars(self).pop("_pretrained").state_dict())
        network.bias.copy_(log_odds(fitted.labels))

    def batching(self, X: list[str], device: torch.device) -> Packing:
        encoder = self.architecture_
        texts = windows_of(X, self.tokenizer_, encoder.window(self.window), self.max_tokens, encoder.padding)
        return Packing(texts, device, encoder.padding, shared=encoder.first_position is not None)

    def train(
        self, network: Classifier, fitted: Training[list[str]], held: Training[list[str]] | None
    ) -> None:
        rows, config = len(fitted.X), network.encoder.config
        epochs = self.epochs or int(np.clip(round(EPOCH_FACTOR / rows**0.5), FEWEST_EPOCHS, MOST_EPOCHS))
        usual = RATE_FACTOR / (config.hidden_size * config.num_hidden_layers)
        rate = usual if self.learning_rate is None else self.learning_rate
        self.rates_ = rate, HEAD_FACTOR / self._steps(epochs, rows) ** 0.5
        progress = self._run(network, fitted, held, epochs, 1)
        self.history_, self.best_epoch_ = progress.history, progress.best_epoch

    def learn_further(self, new: Training[list[str]], old: Training[list[str]]) -> None:
        """Let the fitted model see `new` rows as often as it saw the `old`, mixed with as many old ones.

        It ends midway between its weights before and after. That scores better than either.
        """
        repeated = np.tile(np.arange(len(new.X)), self.best_epoch_)
        recalled = np.resize(np.random.default_rng(self.random_state).permutation(len(old.X)), len(repeated))
        texts = [new.X[row] for row in repeated] + [old.X[row] for row in recalled]
        labels = np.vstack([new.labels[repeated], old.labels[recalled]])
        network = self.fitted_network()[1]
        before = {name: weight.detach().clone() for name, weight in network.named_parameters()}
        self._run(network, Training(texts, labels, checkpoints=old.checkpoints), None, 1, FURTHER_RATE)
        for name, weight in network.named_parameters():
            weight.detach().lerp_(before[name], 0.5)
        network.zero_grad()
        self.weights_ = {name: part.cpu().numpy() for name, part in network.state_dict().items()}

    def optimiser(self, network: Classifier) -> torch.optim.Optimizer:
        encoder = [weight for weight in network.encoder.parameters() if weight.requires_grad]
        groups = [{"params": encoder}, {"params": [*network.parameters(recurse=False)]}]
        return torch.optim.Adam(groups, fused=True)

    def finish(self, fitted: Training[list[str]], held: Training[list[str]]) -> None:
        is_tunable = held is not fitted and held.Y.any()
        self.threshold_ = best_threshold(held.labels, self.scores(held.X)) if is_tunable else self.cut

    def decide(self, X: list[str], scores: np.ndarray) -> np.ndarray:
        return scores >= self.threshold_

    def why_unconverged(self) -> None:
        """Its schedule plans the end."""

    def _steps(self, epochs: int, rows: int) -> int:
        return epochs * -(-rows // self.batch_size)

    def _run(
        self, network: Classifier, fitted: Training, held: Training | None, epochs: int, share: float
    ) -> Progress:
        """Train at rates that rise to this `share` of `rates_`, and fall to 0 by the end of the `epochs`."""
        steps = self._steps(epochs, len(fitted.X))
        trainer = Trainer(copy.copy(self).set_params(epochs=epochs), network, fitted, held)
        network.steps.zero_()

        def set_rates(optimiser: torch.optim.Optimizer, *_: object) -> None:
            done = (int(network.steps.add_(1)) - 0.5) / steps
            factor = min(done / WARM_UP, (1 - done) / (1 - WARM_UP)) * self.decay ** int(done * epochs)
            for group, rate in zip(optimiser.param_groups, self.rates_, strict=True):
                group["lr"] = share * factor * rate

        trainer.optimiser.register_step_pre_hook(set_rates)
        return trainer.run(keep_checkpoint=True)
