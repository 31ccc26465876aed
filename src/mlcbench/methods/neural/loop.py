"""The training loop: epochs, optimiser steps, early stopping and resuming."""

from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn

from mlcbench.methods.neural.batches import Batching, Feed
from mlcbench.methods.neural.checkpoints import Checkpoint, Progress
from mlcbench.methods.neural.devices import (
    autocast,
    find_device,
    full_precision,
    keep_freed_memory,
    seeded,
    uses_bfloat16,
)
from mlcbench.methods.neural.graphs import Replay
from mlcbench.methods.training import Training
from mlcbench.progress import note
from mlcbench.seeds import derive_seed

if TYPE_CHECKING:
    from mlcbench.methods.neural.base import NeuralMethod


class Trainer:
    """Trains one network through a method's hooks. The host waits for the device once an epoch."""

    def __init__(self, method: "NeuralMethod", network: nn.Module, fitted: Training, held: Training | None):
        self.method, self.fitted, self.held = method, fitted, held
        self.device = find_device(method.device)
        self.bfloat16 = uses_bfloat16(self.device, method.precision)
        keep_freed_memory()
        self.network = network.to(self.device)
        self.optimiser = method.optimiser(network)
        self.rates = [group["lr"] for group in self.optimiser.param_groups]
        self.feed = Feed(method.batching(fitted.X, self.device), fitted.labels)
        self.held_rows = None if held is None else method.batching(held.X, self.device)
        self.total_loss = torch.zeros((), dtype=torch.float64, device=self.device)
        recordable = method.recordable and method.decay == 1 and self.feed.batching.resident
        recordable = recordable and self.device.type == "cuda"
        self.replay = Replay(self.feed.batching.shape, self.device) if recordable else None

    def run(self, keep_checkpoint: bool = False) -> Progress:
        """Leave the network with the weights of its best epoch, or of its last if no rows are held out.

        `keep_checkpoint` suits a fit whose later work is long enough to be interrupted too.
        """
        checkpoint = self._checkpoint()
        progress = checkpoint.restore() if checkpoint else Progress()
        for epoch in range(len(progress.history["epoch"]) + 1, self.method.epochs + 1):
            note("epoch", epoch, self.method.epochs)
            record: dict[str, float | None] = {"epoch": epoch, "loss": self.epoch(epoch)}
            if self.method.track_objective:
                record["objective"] = self._objective(epoch)
            if self.held is not None:
                record["validation"] = self._validate(self.held, epoch, progress)
            for name, value in record.items():
                progress.history.setdefault(name, []).append(value)
            if self.held is None:
                progress.best_epoch = epoch
            if self.method.patience and epoch - progress.best_epoch >= self.method.patience:
                break
            if checkpoint:
                checkpoint.save_if_due(progress)
        if progress.best_weights:
            self.network.load_state_dict(progress.best_weights)
        if checkpoint and not keep_checkpoint:
            checkpoint.remove()
        return progress

    def epoch(self, epoch: int) -> float:
        """One pass over the rows; gives their mean loss. Its draws depend on the epoch's number alone."""
        method, batching = self.method, self.feed.batching
        seed = derive_seed(method.random_state, "epoch", epoch)
        for group, rate in zip(self.optimiser.param_groups, self.rates, strict=True):
            group["lr"] = rate * method.decay ** (epoch - 1)
        steps = batching.steps(method.rows_per_step(batching.rows), np.random.default_rng(seed))
        indices = iter(batching.indices([rows for step in steps for rows in step]))
        self.total_loss.zero_()
        self.network.train()
        with seeded(seed, self.device), torch.enable_grad():
            for number, step in enumerate(steps):
                with torch.no_grad(), autocast(self.device, self.bfloat16):
                    method.before_step(self.network, number)
                parts = [(rows, next(indices)) for rows in step]
                if self.replay:
                    self.replay(self._step, parts)
                else:
                    self._step(parts)
            # The last step's damage shows in the weights, not yet in a loss.
            sums = [weight.detach().sum().double() for weight in self.network.parameters()]
            loss, *checks = torch.stack([self.total_loss / batching.rows, *sums]).tolist()
            if not np.isfinite([loss, *checks]).all():
                raise FloatingPointError(f"training diverged in epoch {epoch}; lower learning_rate")
            with torch.no_grad():
                method.after_epoch(self.network, epoch)
        return loss

    def _step(self, parts: list[tuple[np.ndarray, Tensor]]) -> None:
        size = sum(len(rows) for rows, _ in parts)
        self.optimiser.zero_grad()
        for rows, index in parts:
            with autocast(self.device, self.bfloat16):
                loss = self.method.loss(self.network, self.feed.batch(rows, index))
            (loss if len(parts) == 1 else loss * (len(rows) / size)).backward()
            self.total_loss.add_(loss.detach(), alpha=len(rows))
        with torch.no_grad():
            self.method.adjust_gradients(self.network)
        if self.method.clip:
            nn.utils.clip_grad_norm_(self.network.parameters(), self.method.clip)
        self.optimiser.step()

    def _objective(self, epoch: int) -> float:
        """The loss on all the rows being fitted, with dropout off, plus the method's penalty."""
        method, blocks = self.method, self.feed.batching.blocks()
        self.network.eval()
        self.total_loss.zero_()
        with seeded(derive_seed(method.random_state, "objective", epoch), self.device), torch.no_grad():
            for rows, index in zip(blocks, self.feed.batching.indices(blocks), strict=True):
                with autocast(self.device, self.bfloat16):
                    loss = method.loss(self.network, self.feed.batch(rows, index))
                self.total_loss.add_(loss, alpha=len(rows))
            return self.total_loss.item() / self.feed.batching.rows + method.penalty(self.network)

    def _validate(self, held: Training, epoch: int, progress: Progress) -> float | None:
        assert self.held_rows is not None
        scores = score_rows(self.method, self.network, self.held_rows, self.bfloat16)
        value = self.method.criterion(held.labels, scores)
        # A tie goes to the later epoch, so that a criterion that cannot tell epochs apart stops nothing.
        if value is None or value >= progress.best_value:
            progress.best_epoch = epoch
            progress.best_value = progress.best_value if value is None else float(value)
            progress.best_weights = {name: part.clone() for name, part in self.network.state_dict().items()}
        return None if value is None else float(value)

    def _checkpoint(self) -> Checkpoint | None:
        if self.fitted.checkpoints is None:
            return None
        identity = [type(self.method), self.method.get_params(), self.bfloat16, torch.__version__]
        for data in (self.fitted, self.held):
            identity += [] if data is None else [data.X, data.labels]
        return Checkpoint(self.fitted.checkpoints, identity, self.network, self.optimiser)


def score_rows(
    method: "NeuralMethod", network: nn.Module, batching: Batching, bfloat16: bool = False
) -> np.ndarray:
    """`method.output` for every row, in order. bfloat16 is for choosing an epoch, never for results."""
    network.eval()
    blocks, scores = batching.blocks(), np.empty(0)
    with full_precision(batching.device), autocast(batching.device, bfloat16):
        for rows, index in zip(blocks, batching.indices(blocks), strict=True):
            block = method.output(network, batching.inputs(rows, index))
            values = block.to("cpu", torch.promote_types(block.dtype, torch.float32)).numpy()
            if not np.isfinite(values).all():
                raise FloatingPointError("the network's scores are not finite")
            if scores.ndim == 1:
                scores = np.empty((batching.rows, values.shape[1]), values.dtype)
            scores[rows] = values
    return scores
