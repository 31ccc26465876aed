"""An epoch of NN_AD and of NN_AD_Omega on Delicious, beside a plain PyTorch loop."""

from collections.abc import Callable, Iterator
from itertools import count

import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from benchmarks.harness import Comparison, cpu_seconds, mirrored
from mlcbench.data.loading import load
from mlcbench.methods.label_dependency.nn_ad import NNAD
from mlcbench.methods.label_dependency.nn_ad_omega import NNADOmega
from mlcbench.methods.neural.devices import uses_bfloat16
from mlcbench.methods.neural.loop import Trainer
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import to_dense

ROUNDS = 4
PLAIN = "plain PyTorch (DataLoader, default Adagrad)"


def plain_epoch(data: Training) -> Callable[[], None]:
    X, Y = (torch.tensor(to_dense(matrix), dtype=torch.float32) for matrix in (data.X, data.Y))
    network = nn.Sequential(nn.Linear(X.shape[1], 1000), nn.ReLU(), nn.Dropout(), nn.Linear(1000, Y.shape[1]))
    optimiser = torch.optim.Adagrad(network.parameters(), lr=0.01)
    loader = DataLoader(TensorDataset(X, Y), batch_size=64, shuffle=True)
    loss = nn.BCEWithLogitsLoss(reduction="sum")

    def epoch() -> None:
        for x, y in loader:
            optimiser.zero_grad()
            (loss(network(x), y) / len(x)).backward()
            optimiser.step()

    return epoch


def our_epoch(method: NNAD, data: Training) -> Callable[[], float]:
    """The steps and the update of Ω. Like the peer's, it leaves out validation."""
    method.label_count_ = data.Y.shape[1]
    method.set_up(data)
    trainer, epochs = Trainer(method, method.network(), data, None), count(1)
    return lambda: trainer.epoch(next(epochs))


def run() -> Iterator[Comparison]:
    raw = load(mirrored("tabular/delicious/delicious.arff"))
    data = NNAD().prepare(Training(raw.X, raw.Y))
    methods = NNAD(), NNAD(precision="float32"), NNADOmega()
    epochs = [*(our_epoch(method, data) for method in methods), plain_epoch(data)]
    # In turns, so that a busy spell of the machine falls on all alike.
    rounds = [[cpu_seconds(epoch, repeats=1) for epoch in epochs] for _ in range(ROUNDS)]
    ours, float32, omega, plain = map(min, zip(*rounds, strict=True))
    note = (
        "bfloat16" if uses_bfloat16(torch.device("cpu"), "bfloat16") else "float32: this CPU has no bfloat16"
    )
    yield Comparison("NN_AD epoch, Delicious", ours, plain, PLAIN, 2, note=note)
    yield Comparison("NN_AD epoch in float32, Delicious", float32, plain, PLAIN)
    yield Comparison("NN_AD_Omega epoch, Delicious", omega, plain, f"NN_AD in {PLAIN}", 1 / 1.5, note=note)
    yield Comparison("NN_AD_Omega epoch, Delicious", omega, ours, "our NN_AD", 1 / 1.5, note=note)
