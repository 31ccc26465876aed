"""MPVAE beside its authors' code.

The figures come from model.py of github.com/JunwenBai/MPVAE at 0fc2da3, run under TensorFlow 2.22's version 1
interface with the weights, rows and draws that are made here, and without dropout.
"""

import numpy as np
import pytest
import torch

from mlcbench.methods.baselines.mpvae import MPVAE, Branches
from mlcbench.methods.neural.batches import Batch

rng = np.random.default_rng(0)
X, Y = torch.tensor(rng.normal(size=(8, 6))).float(), torch.tensor(rng.random((8, 5)) < 0.4).float()
Y[0], Y[1] = 0, 1  # rows without a pair to rank
NOISE = [torch.tensor(rng.normal(size=shape)).float() for shape in [(8, 50), (8, 7, 5)]]
DIVERGENCE, LIKELIHOOD, RANKING, PENALTY, TOTAL = 0.89602673, 8.023971, 0.6676857, 0.010812203, 135.33597


@pytest.fixture
def network():
    network, rng = Branches(6, 5, hidden=256, latent=50, rate=0.5), np.random.default_rng(1)
    for name, weight in sorted(network.state_dict().items()):
        weight.copy_(torch.tensor(rng.normal(0, 0.5 if name == "R" else 0.06, weight.shape)))
    return network.eval()


def loss(network, known=None, **params):
    batch = Batch(X, Y if known is None else Y * known, known, torch.arange(8))
    return MPVAE(samples=7, **params).loss_under(network, batch, *NOISE)


@torch.no_grad()
def test_each_term_of_the_loss_is_the_authors(network):
    found = [loss(network, likelihood_weight=a, ranking_weight=b) for a, b in [(0, 0), (1, 0), (0, 1)]]
    np.testing.assert_allclose(found, 1.1 * DIVERGENCE + np.array([0, LIKELIHOOD, RANKING]), rtol=1e-5)
    assert MPVAE().penalty(network) == pytest.approx(PENALTY, rel=1e-5)
    assert loss(network, preset="authors").item() + PENALTY == pytest.approx(TOTAL, rel=1e-5)


@torch.no_grad()
def test_the_exact_marginals_are_what_the_authors_sampling_approaches(network):
    from_14_000_draws = [0.5358, 0.5671, 0.4632, 0.5341, 0.4988]
    np.testing.assert_allclose(MPVAE().output(network, X)[0], from_14_000_draws, atol=0.006)


def test_a_label_that_is_never_known_gets_no_gradient(network):
    known = torch.ones(8, 5)
    known[:, 2] = 0
    loss(network, known).backward()
    for weight in (network.label_head.bias, network.feature_head.bias, network.R):
        assert weight.grad.reshape(5, -1).any(dim=1).tolist() == [True, True, False, True, True]
