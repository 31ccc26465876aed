import numpy as np
import pytest
import torch

from mlcbench.methods.label_dependency.nn_ad import NNAD
from mlcbench.methods.label_dependency.nn_ad_omega import NNADOmega
from mlcbench.methods.label_dependency.omega import EPSILON, Omega, omega_among

QUICK = NNAD.quick | {"precision": "float32"}


def tau_of(W):
    s = torch.linalg.svdvals(W)
    return (s**2 + EPSILON).sqrt().sum() + (len(W) - len(s)) * EPSILON**0.5


@pytest.mark.parametrize("rank", [2, 99], ids=["deficient", "full"])
@pytest.mark.parametrize(("labels", "hidden"), [(5, 9), (8, 8), (11, 7), (20, 6)])
def test_the_update_is_the_closed_form(labels, hidden, rank):
    rng = np.random.default_rng(0)
    W = torch.tensor(rng.normal(size=(labels, rank)) @ rng.normal(size=(rank, hidden)) / rank)
    omega, identity = Omega(labels, hidden).double(), torch.eye(labels).double()
    torch.testing.assert_close(omega.solve(W), labels * W)
    omega.update(W)
    matrix, tau = torch.tensor(omega_among(W, np.arange(labels))), float(tau_of(W))

    assert float(matrix.trace()) == pytest.approx(1)
    torch.testing.assert_close(tau**2 * matrix @ matrix, W @ W.T + EPSILON * identity)
    torch.testing.assert_close(omega.solve(matrix), identity, atol=1e-6, rtol=0)
    assert omega.trace_term(W) == pytest.approx(tau**2)
    (gradient,) = torch.autograd.grad(tau_of(W.requires_grad_()) ** 2 / 2, W)
    torch.testing.assert_close(omega.solve(W.detach()), gradient)
    np.testing.assert_allclose(omega_among(W.detach(), np.array([3, 1])), matrix[[3, 1]][:, [3, 1]])


@pytest.mark.parametrize("labels", [12, 20], ids=["whole", "factored"])
def test_the_followed_product_stays_accurate_under_mixed_precision(labels):
    W, *moves = torch.randn(4, labels, 8, generator=torch.Generator().manual_seed(0))
    omega = Omega(labels, 8)
    omega.update(W)
    for step, move in enumerate(moves):
        W = W + 0.003 * move
        with torch.autocast("cpu", torch.bfloat16):
            omega.follow(W, restart=step == 0)
        exact = omega.solve(W)
        assert (omega.d * W + omega.coupling - exact).norm() < 0.005 * exact.norm()


@pytest.mark.parametrize("frozen", [False, True])
def test_without_the_penalty_it_is_nn_ad(twins, frozen):
    plain, unpenalised = NNAD(**QUICK), NNADOmega(rho=0, frozen=frozen, **QUICK)
    scores = [model.fit(twins.X, twins.Y).decision_function(twins.X) for model in (plain, unpenalised)]
    assert np.array_equal(*scores)
    assert np.array_equal(plain.predict(twins.X), unpenalised.predict(twins.X))


def test_the_frozen_control_differs_only_once_omega_is_updated(twins):
    def gap(epochs):
        settings = QUICK | {"epochs": epochs, "rho": 0.05, "validation_share": 0}
        learned, frozen = (NNADOmega(frozen=flag, **settings).fit(twins.X, twins.Y) for flag in (False, True))
        return np.abs(learned.weights_["second.weight"] - frozen.weights_["second.weight"]).max()

    assert gap(1) < 1e-5 and gap(3) > 1e-2


@pytest.mark.parametrize("frozen", [False, True])
def test_the_tracked_objective_includes_the_penalty_and_falls(twins, frozen):
    model = NNADOmega(rho=0.05, frozen=frozen, track_objective=True, validation_share=0, **QUICK)
    model.learn(twins)
    scores, W = model.scores(twins.X), torch.tensor(model.weights_["second.weight"]).double()
    trace = 8 * (W.square().sum() + 8 * EPSILON) if frozen else tau_of(W) ** 2
    loss = -np.log(np.where(twins.Y, scores, 1 - scores)).sum() / 300
    objective = model.history_["objective"]
    assert objective[-1] == pytest.approx(loss + 0.05 / 8 / 2 * float(trace), rel=1e-4)
    assert objective[-1] < objective[4] < objective[0]


def test_a_stale_product_trains_like_the_every_batch_form(twins):
    settings = QUICK | {"rho": 0.01, "validation_share": 0, "track_objective": True, "batch_size": 8}
    every, stale = (NNADOmega(refresh=steps, **settings).fit(twins.X, twins.Y) for steps in (1, 16))
    assert 0 < np.abs(every.decision_function(twins.X) - stale.decision_function(twins.X)).mean() < 0.005
    assert stale.history_["objective"][-1] == pytest.approx(every.history_["objective"][-1], rel=0.005)


def test_omega_pairs_the_labels_that_go_together(twins):
    model = NNADOmega(rho=0.01, validation_share=0, **QUICK).fit(twins.X, twins.Y)
    tables = model.artefacts(twins.X)
    pairs = tables["omega"]
    ranks = [pairs[measure].argsort().argsort() for measure in ("correlation", "cooccurrence")]
    assert tables["omega_agreement"]["rank_correlation"] == pytest.approx([np.corrcoef(ranks)[0, 1]])
    closest = np.argsort(-pairs["correlation"])[:4]
    assert (pairs["other"] - pairs["label"])[closest].tolist() == [4] * 4
    expected = np.corrcoef(twins.Y.T)[pairs["label"], pairs["other"]]
    np.testing.assert_allclose(pairs["cooccurrence"], expected, atol=1e-5)


def test_the_penalty_s_share_of_the_objective_tells_a_weight_that_acts_from_one_that_does_not(twins):
    models = [NNADOmega(rho=rho, **QUICK).fit(twins.X, twins.Y) for rho in (0, 1e-6, 1)]
    none, inert, acting = (model.artefacts(twins.X)["penalty"]["share"][0] for model in models)
    assert 0 == none < inert < 0.001 and 0.1 < acting < 1
