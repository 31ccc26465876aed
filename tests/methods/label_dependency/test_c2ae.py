import numpy as np
import pytest
import torch

from mlcbench.methods.label_dependency.c2ae import C2AE
from mlcbench.methods.neural.batches import Feed, TableRows
from mlcbench.methods.neural.devices import seeded
from mlcbench.methods.training import Training


def written_objective(network, X, labels, alpha):
    """The objective as published, with every K x K product and every pair of labels."""
    positive, negative = (labels == 1).float(), (labels == 0).float()
    encoded = positive
    if (labels == -1).any():
        shares = [(side / side.sum(1, keepdim=True)).nan_to_num() for side in (positive, negative)]
        encoded = shares[0] - shares[1]
    Cx, Ce = network.Fx(X).sigmoid() - 0.5, network.Fe(encoded).sigmoid() - 0.5
    total = (Cx - Ce).square().sum() + sum(
        (C.T @ C - torch.eye(C.shape[1])).square().sum() for C in (Cx, Ce)
    ) / 2
    for outputs, row in zip(network.Fd(Ce).sigmoid(), labels, strict=True):
        pairs = [(5 * (q - p)).exp() for p in outputs[row == 1] for q in outputs[row == 0]]
        total = total + alpha * sum(pairs) / max(len(pairs), 1)
    weights = [weight for name, weight in network.named_parameters() if name.endswith("weight")]
    return total + 1e-3 * sum(weight.square().sum() for weight in weights)


@pytest.mark.parametrize("unknown", [False, True])
@pytest.mark.parametrize("rows", [4, 12], ids=["fewer rows than codes", "more"])
def test_the_shortcuts_give_the_written_objective_and_gradient(twins, rows, unknown):
    X, labels = twins.X[:rows], twins.labels[:rows].copy()
    labels[0], labels[1] = 0, 1
    if unknown:
        labels[2:, 2] = -1
    method = C2AE(alpha=2.0, hidden=5, batch_size=rows)
    method.label_count_ = 8
    method.set_up(twins)
    with seeded(0):
        network = method.network()
    batch = Feed(TableRows(X, torch.device("cpu")), labels).batch(np.arange(rows), torch.arange(rows))
    loss = method.loss(network, batch)
    loss.backward()
    with torch.no_grad():
        method.adjust_gradients(network)
        objective = float(loss) + method.penalty(network)

    expected = written_objective(network, batch.inputs, torch.tensor(labels), 2.0) / rows
    assert objective == pytest.approx(expected.item(), rel=1e-5)
    gradients = torch.autograd.grad(expected, list(network.parameters()))
    torch.testing.assert_close(tuple(weight.grad for weight in network.parameters()), gradients)


def test_small_sets_get_ten_steps_an_epoch():
    assert [C2AE().rows_per_step(rows) for rows in (3, 361, 11_596)] == [1, 37, 500]


def test_features_are_decoded_to_labels(twins):
    model = C2AE(**C2AE.quick | {"epochs": 30, "alpha": 1.0})
    model.learn(Training(twins.X, twins.labels))
    assert ((model.scores(twins.X) > 0.5) == twins.Y).mean() > 0.75


def test_an_epoch_is_judged_at_the_kind_of_cut_that_the_model_uses():
    labels = np.eye(4, dtype=np.int8)
    high = 0.6 + 0.3 * labels  # a perfect ranking, all of it above ½
    assert C2AE().criterion(labels, high) == 2
    assert C2AE(preset="authors").criterion(labels, high) == pytest.approx(0.8)
