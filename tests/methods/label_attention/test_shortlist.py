import numpy as np
import pytest
import torch

from mlcbench import load_model, save_model, score
from mlcbench.methods.label_attention import dmlan


@pytest.fixture(autouse=True)
def few_labels_are_many(monkeypatch):
    monkeypatch.setattr(dmlan, "MANY_LABELS", 3)


@pytest.mark.parametrize("params", [{}, {"two_way": False}, {"depth": 2}])
def test_a_document_sees_a_network_of_only_its_own_labels(untrained, params):
    method, network, (text, labels) = untrained("dmlan", shortlist=3, **params)
    assert len({tuple(row) for row in labels.tolist()}) > 1
    together, method.label_count_ = network(text, labels), 3
    for row, own in enumerate(labels):
        by_label = ("C", "heads.weight", "heads.bias", "W2.weight")
        state = {name: w[own] if name.endswith(by_label) else w for name, w in network.state_dict().items()}
        small = method.network().eval()
        small.load_state_dict(state)
        torch.testing.assert_close(together[row], small(text)[row], atol=2e-5, rtol=1e-4)


def test_it_learns_with_unknown_labels_and_is_saved(quick, messages, tmp_path):
    Y = np.where(np.random.default_rng(0).random(messages.Y.shape) < 0.1, -1, messages.Y)
    method = quick("dmlan", shortlist=4).fit(messages.X[:150], Y[:150])
    scores, truth = method.decision_function(messages.X[150:]), messages.Y[150:]
    assert ((scores > 0).sum(axis=1) == 4).all()
    prior = np.tile(messages.Y[:150].mean(axis=0), (50, 1))
    assert score(truth, scores, metrics=["p@1"])["p@1"] > score(truth, prior, metrics=["p@1"])["p@1"] + 0.2
    assert method.attention(method.transformed(messages.X[:1])).shape[1] == Y.shape[1]
    save_model(method, tmp_path / "model")
    assert np.array_equal(load_model(tmp_path / "model").decision_function(messages.X[150:]), scores)


def test_the_authors_preset_attends_to_all_labels():
    assert dmlan.DMLAN(preset="authors").shortlist is None
