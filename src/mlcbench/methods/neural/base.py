"""The base of every method that trains a PyTorch network."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from mlcbench.data.features import F, count_rows
from mlcbench.methods.base import Artefacts, Method
from mlcbench.methods.neural.batches import Batch, Batching, TableRows
from mlcbench.methods.neural.convergence import still_improving
from mlcbench.methods.neural.devices import Device, Precision, find_device, is_present, seeded
from mlcbench.methods.neural.layers import cross_entropy
from mlcbench.methods.neural.loop import Trainer, score_rows
from mlcbench.methods.training import Training
from mlcbench.numerics.ranks import mean_average_precision, mean_ndcg
from mlcbench.parameters import Count, Weight, between
from mlcbench.seeds import derive_seed

Net = TypeVar("Net", bound=nn.Module)
CRITERIA: dict[str, Callable[[np.ndarray, np.ndarray], float | None]] = {
    "average_precision": mean_average_precision,
    "ndcg@5": partial(mean_ndcg, k=5),
}


@dataclass(kw_only=True, eq=False)
class NeuralMethod(Method[F], Generic[F, Net]):
    """A subclass writes `network`, and overrides whichever other hooks it needs. `learn` calls, in order:

        set_up(fitted)               keep, as plain `name_` attributes, whatever `network` needs
        network()                    build the module on the CPU; called again after a model is loaded
        initialise(network, fitted)  initial weights that depend on the data
        batching(X, device)          a `Batching`: length buckets and micro-batches plug in here
        optimiser(network)
        each step:                   before_step, loss (for each micro-batch), adjust_gradients
        each epoch:                  after_epoch, then criterion(labels, output(...)) on the held-out rows
        finish(fitted, held)         thresholds and the like; `scores` works by now

    Hooks and modules may draw from PyTorch's default generator, which is seeded around them and then
    restored. State that changes during training must be a parameter or buffer of the network: those are
    what is checkpointed, restored to the best epoch and saved. A method with several networks overrides
    `train` and runs a `Trainer` for each part.
    """

    epochs: Count = 100  # the most passes over the rows
    batch_size: Count = 64  # rows to an optimiser step
    learning_rate: Weight = 1e-3  # of the optimiser, in the first epoch
    decay: Annotated[float, between(0, 1)] = 1.0  # the learning rate is multiplied by this after each epoch
    clip: Weight | None = None  # the greatest norm of the whole gradient
    patience: Count | None = 10  # None runs every epoch, and still keeps the best
    validation_share: Annotated[float, between(0, 0.9)] = 0.1  # 0 trains on all rows and keeps the last epoch
    device: Device = "cpu"  # cpu, cuda or cuda:N
    precision: Precision = "mixed"  # float32; mixed (bfloat16 on CUDA); bfloat16 (also on CPUs that have it)
    track_objective: bool = False  # add the objective, with dropout off, to the history

    heavy: ClassVar[bool] = True
    masks_unknown: ClassVar[bool] = True
    stop_on: ClassVar[str] = "average_precision"  # which of CRITERIA is the default `criterion`
    # True if a step does the same work on the device each time, so that a CUDA graph can replay it.
    recordable: ClassVar[bool] = False

    def set_up(self, fitted: Training[F]) -> None:
        """`label_count_` is already set."""

    def network(self) -> Net:
        """By default, `network(inputs)` is taken to give a logit for each row and label."""
        raise NotImplementedError

    def initialise(self, network: Net, fitted: Training[F]) -> None:
        """Runs on the CPU, without gradients."""

    def batching(self, X: F, device: torch.device) -> Batching:
        """What serves the rows of X to the network."""
        return TableRows(X, device)

    def rows_per_step(self, rows: int) -> int:
        """The batch size, given the number of rows being fitted."""
        return self.batch_size

    def optimiser(self, network: Net) -> torch.optim.Optimizer:
        """Adam, by default."""
        trained = [weight for weight in network.parameters() if weight.requires_grad]
        return torch.optim.Adam(trained, self.learning_rate, fused=True)

    def before_step(self, network: Net, step: int) -> None:
        """Runs without gradients, in training precision. Steps count from 0 in each epoch."""

    def loss(self, network: Net, batch: Batch) -> Tensor:
        """The mean over the batch's rows."""
        return cross_entropy(network(batch.inputs), batch)

    def adjust_gradients(self, network: Net) -> None:
        """Add gradients that autograd was spared, such as a penalty's. Clipping comes after."""

    def penalty(self, network: Net) -> float:
        """The part of the objective that `loss` leaves out, for `track_objective`."""
        return 0.0

    def after_epoch(self, network: Net, epoch: int) -> None:
        """Runs without gradients, before validation. Epochs count from 1."""

    def output(self, network: Net, inputs: Any) -> Tensor:
        """Scores for a block of rows. In float32 the sigmoid would tie all logits above 17."""
        return network(inputs).double().sigmoid()

    def criterion(self, labels: np.ndarray, scores: np.ndarray) -> float | None:
        """How good the held-out rows' outputs are: more is better, and None is undefined."""
        return CRITERIA[self.stop_on](labels, scores)

    def finish(self, fitted: Training[F], held: Training[F]) -> None:
        """`held` is `fitted` if no rows were held out."""

    def learn(self, data: Training[F]) -> None:
        find_device(self.device)  # an absent one is refused before any work
        fitted, held = data, None
        if self.validation_share:
            fitted, held = data.hold_out(self.validation_share, derive_seed(self.random_state, "hold out"))
        self.label_count_ = data.labels.shape[1]
        self._live: tuple[torch.device, Net] | None = None
        with seeded(derive_seed(self.random_state, "weights")):
            self.set_up(fitted)
            network = self.network()
            with torch.no_grad():
                self.initialise(network, fitted)
        self.train(network, fitted, held)
        self.weights_ = {name: part.cpu().numpy() for name, part in network.state_dict().items()}
        network.zero_grad()
        self._live = find_device(self.device), network
        self.finish(fitted, held or fitted)

    @classmethod
    def learn_each(cls, candidates: Sequence[Self], data: Training[F]) -> Iterator[Self]:
        # Nobody sees a search's histories, and the objective costs a further pass over the rows.
        return super().learn_each([one.set_params(track_objective=False) for one in candidates], data)

    def train(self, network: Net, fitted: Training[F], held: Training[F] | None) -> None:
        """Train the network, and keep `history_` and `best_epoch_`."""
        progress = Trainer(self, network, fitted, held).run()
        self.history_, self.best_epoch_ = progress.history, progress.best_epoch

    def fitted_network(self) -> tuple[torch.device, Net]:
        """The trained module, in evaluation mode. It is on the CPU if the method's device is absent."""
        device = find_device(self.device if is_present(self.device) else "cpu")
        if self._live is None or self._live[0] != device:
            with seeded(0):
                network = self.network()
            network.load_state_dict({name: torch.tensor(part) for name, part in self.weights_.items()})
            self._live = device, network.to(device)
        return device, self._live[1].eval()

    def scores(self, X: F) -> np.ndarray:
        if not count_rows(X):
            return np.empty((0, self.label_count_))
        device, network = self.fitted_network()
        return score_rows(self, network, self.batching(X, device))

    def why_unconverged(self) -> str | None:
        """What shows that training ended too early, for the report's caveats; None if it converged.

        Override it where a time budget can end a fit, or where a schedule plans the end.
        """
        if self.patience and len(self.history_["epoch"]) - self.best_epoch_ >= self.patience:
            return None
        return still_improving(self.history_)

    def artefacts(self, X: F) -> Artefacts:
        kept = [epoch == self.best_epoch_ for epoch in self.history_["epoch"]]
        measures = {name: np.array(values, float) for name, values in self.history_.items()}
        tables: Artefacts = {"history": {**measures, "epoch": self.history_["epoch"], "kept": kept}}
        if reason := self.why_unconverged():
            tables["unconverged"] = {"reason": [reason]}
        return tables

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_live": None}
