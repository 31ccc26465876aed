from itertools import product

import numpy as np
import pytest
import torch

from mlcbench.methods.label_dependency.crbm import CRBM, Machine
from mlcbench.methods.neural.batches import Batch
from mlcbench.methods.neural.devices import seeded

LABELS, HIDDEN = (torch.tensor(list(product([0.0, 1.0], repeat=size))) for size in (4, 3))
X = torch.tensor([[0.5, -1.0]])


def machine(coupling):
    with seeded(0):
        network = Machine(2, 3, 4)
        network.G.data, network.c.data = coupling * torch.randn(4, 3), torch.randn(3)
    return network


def enumerated(network):
    """p(y | X) for all 16 label vectors, from the joint energy summed over all 8 hidden ones."""
    energies = LABELS @ network.field(X).T + LABELS @ network.G @ HIDDEN.T + HIDDEN @ network.c
    return energies.logsumexp(dim=1).softmax(dim=0)


def test_the_free_energy_gives_the_enumerated_distribution():
    network = machine(1.0)
    torch.testing.assert_close(
        (-network.free_energy(network.field(X), LABELS)).softmax(0), enumerated(network)
    )


@torch.no_grad()
def test_mean_field_approaches_the_marginals_with_and_without_clamping():
    network = machine(0.4)
    p, field = enumerated(network), network.field(X)
    assert (field.sigmoid() - p @ LABELS).abs().max() > 0.05
    torch.testing.assert_close(network(X)[0].sigmoid(), p @ LABELS, atol=0.01, rtol=0)
    given = p * (LABELS[:, 0] == 1) * (LABELS[:, 1] == 0)
    batch = Batch(X, torch.tensor([[1.0, 0, 0, 0]]), torch.tensor([[1.0, 1, 0, 0]]), torch.zeros(1))
    clamped = network.mean_field(field, batch)[0, 2:].sigmoid()
    torch.testing.assert_close(clamped, (given @ LABELS / given.sum())[2:], atol=0.01, rtol=0)


@torch.no_grad()
def test_gibbs_sweeps_reach_the_enumerated_distribution():
    network = machine(1.0)
    with seeded(0):
        drawn = network.gibbs(network.field(X).expand(20_000, 4), torch.zeros(20_000, 4), 20)
    shares = (drawn[:, None] == LABELS).all(dim=2).float().mean(dim=0)
    torch.testing.assert_close(shares, enumerated(network), atol=0.01, rtol=0)


def test_contrastive_divergence_estimates_the_likelihoods_gradient():
    network, rows = machine(1.0), 20_000
    exact = torch.autograd.grad(-enumerated(network)[5].log(), list(network.parameters()))
    with seeded(0):
        loss = CRBM(sweeps=20).loss(network, Batch(X.expand(rows, 2), LABELS[5].expand(rows, 4), None, X))
    torch.testing.assert_close(
        torch.autograd.grad(loss, list(network.parameters())), exact, atol=0.015, rtol=0
    )


def test_an_unknown_label_is_filled_in_not_taken_as_negative(twins):
    hidden = np.where(np.random.default_rng(0).random(twins.Y.shape) < 0.6, -1, twins.Y)
    masked, negative = (CRBM(**CRBM.quick).fit(twins.X, Y) for Y in (hidden, np.maximum(hidden, 0)))
    assert masked.decision_function(twins.X).mean() == pytest.approx(twins.Y.mean(), abs=0.04)
    assert negative.decision_function(twins.X).mean() < 0.6 * twins.Y.mean()
