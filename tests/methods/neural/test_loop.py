import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest
import torch
from scipy import sparse
from torch import nn

from mlcbench.errors import Declined, InputError
from mlcbench.methods.neural import batches, checkpoints
from mlcbench.methods.neural.base import NeuralMethod
from mlcbench.methods.neural.batches import TableRows
from mlcbench.methods.neural.layers import FeatureLayer, dropout
from mlcbench.methods.training import Training

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_cuda)]


@dataclass(kw_only=True, eq=False)
class Small(NeuralMethod):
    rate: float = 0.3
    epochs: int = 6
    batch_size: int = 16
    learning_rate: float = 0.02

    def set_up(self, fitted):
        self.features_ = fitted.X.shape[1]

    def network(self):
        first = FeatureLayer(self.features_, 16)
        return nn.Sequential(first, nn.ReLU(), nn.Dropout(self.rate), nn.Linear(16, self.label_count_))


class Descent(Small):
    def optimiser(self, network):
        return torch.optim.SGD(network.parameters(), self.learning_rate)


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 6))
    return Training(X, (X @ rng.normal(size=(6, 4)) > 0.5).astype(np.int8))


def learned(method, data):
    method.learn(data)
    return method


def same_weights(one, other):
    return all(np.array_equal(part, other.weights_[name]) for name, part in one.weights_.items())


def distance(one, other):
    return np.sqrt(sum(((part - other.weights_[name]) ** 2).sum() for name, part in one.weights_.items()))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_it_learns_and_scores_each_row_on_its_own(data, device, precision):
    model = learned(Small(epochs=30, validation_share=0, device=device, precision=precision), data)
    scores = model.scores(data.X)
    assert ((scores > 0.5) == data.Y).mean() > 0.95
    alone = np.concatenate([model.scores(data.X[[row]]) for row in range(10)])
    np.testing.assert_allclose(alone, scores[:10], atol=1e-6)
    assert model.scores(data.X[:0]).shape == (0, 4)


def test_global_random_state_is_neither_read_nor_changed(data):
    torch.manual_seed(1)
    before = torch.get_rng_state(), np.random.get_state()[1].copy()
    first = learned(Small(track_objective=True), data)
    pickle.loads(pickle.dumps(first)).scores(data.X)
    assert torch.equal(before[0], torch.get_rng_state())
    assert (before[1] == np.random.get_state()[1]).all()
    torch.manual_seed(2)
    assert same_weights(first, learned(Small(), data))
    assert not same_weights(first, learned(Small(random_state=1), data))


def test_fits_in_threads_do_not_disturb_each_other(data):
    with ThreadPoolExecutor(3) as pool:
        models = list(pool.map(lambda _: learned(Small(), data), range(3)))
    assert all(same_weights(model, learned(Small(), data)) for model in models)


def test_it_stops_after_its_patience_and_keeps_the_best_epoch(data):
    class Scripted(Small):
        values = iter([0.1, 0.3, 0.2, 0.5, 0.4, 0.45, 0.3, 0.9])

        def criterion(self, labels, scores):
            return next(self.values, None)

    model = learned(Scripted(epochs=20, patience=3), data)
    history = model.artefacts(data.X)["history"]
    assert history["epoch"] == [1, 2, 3, 4, 5, 6, 7]
    assert np.flatnonzero(history["kept"]).tolist() == [3]
    Scripted.values = iter([])  # an undefined criterion keeps the last epoch
    assert same_weights(model, learned(Scripted(epochs=4, patience=3), data))


def test_held_out_rows_do_not_train(data):
    class Recording(Small):
        def loss(self, network, batch):
            seen.update(batch.inputs[:, 0].tolist())
            return super().loss(network, batch)

        def finish(self, fitted, held):
            self.held_ = set(held.X[:, 0].astype(np.float32).tolist())

    seen = set()
    held = learned(Recording(epochs=2), data).held_
    assert (len(seen), len(held), seen & held) == (90, 10, set())


def test_the_objective_is_the_masked_loss_with_dropout_off(data):
    labels = data.labels.copy()
    labels[::3, 1] = -1
    data = Training(data.X, labels)
    model = learned(Small(validation_share=0, track_objective=True), data)
    scores = model.scores(data.X)
    expected = -(np.log(np.where(data.Y, scores, 1 - scores)) * data.known).sum() / len(scores)
    assert model.history_["objective"][-1] == pytest.approx(expected, rel=1e-5)


def test_micro_batches_add_up_to_the_whole_batch(data):
    class Uneven(TableRows):
        def steps(self, size, rng):
            return [np.split(rows, [1, 3]) for (rows,) in super().steps(size, rng)]

        def blocks(self):
            return [np.arange(self.rows)[1::2], np.arange(self.rows)[::2]]

    class Accumulating(Descent):
        def batching(self, X, device):
            return Uneven(X, device)

    whole, pieces = (learned(kind(rate=0, validation_share=0), data) for kind in (Descent, Accumulating))
    np.testing.assert_allclose(pieces.scores(data.X), whole.scores(data.X), atol=1e-5)
    np.testing.assert_allclose(pieces.history_["loss"], whole.history_["loss"], rtol=1e-5)


def test_clipping_and_decay_set_the_length_of_each_step(data):
    settings = {"batch_size": 100, "validation_share": 0, "learning_rate": 1.0, "clip": 0.01, "decay": 0.5}
    one, two, three = (learned(Descent(epochs=epochs, **settings), data) for epochs in (1, 2, 3))
    assert [distance(one, two), distance(two, three)] == pytest.approx([0.005, 0.0025], rel=1e-3)


class Killed(BaseException):
    pass


class Mortal(Small):
    dies_in = None

    def after_epoch(self, network, epoch):
        self.__dict__.setdefault("ran_", []).append(epoch)
        if epoch == self.dies_in:
            raise Killed


def kill_in(epoch, method, data):
    method.dies_in = epoch
    with pytest.raises(Killed):
        method.learn(data)


@pytest.fixture
def saving(data, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)
    return Training(data.X, data.labels, checkpoints=tmp_path)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("share", [0, 0.3])
def test_a_killed_fit_resumes_to_the_same_bits(data, saving, device, share):
    settings = {"epochs": 8, "decay": 0.9, "device": device, "validation_share": share}
    unbroken = learned(Mortal(**settings), data)
    kill_in(5, Mortal(**settings), saving)
    resumed = learned(Mortal(**settings), saving)
    assert resumed.ran_ == [5, 6, 7, 8]
    assert same_weights(resumed, unbroken)
    assert (resumed.history_, resumed.best_epoch_) == (unbroken.history_, unbroken.best_epoch_)
    assert not list(saving.checkpoints.iterdir())


def test_a_checkpoint_of_other_settings_or_rows_or_a_torn_one_is_not_used(saving):
    kill_in(3, Mortal(), saving)
    (file,) = saving.checkpoints.iterdir()
    assert learned(Mortal(learning_rate=0.01), saving).ran_[0] == 1
    assert learned(Mortal(), Training(saving.X + 1, saving.labels, checkpoints=file.parent)).ran_[0] == 1
    file.write_bytes(file.read_bytes()[:-100])
    assert learned(Mortal(), saving).ran_[0] == 1


def test_a_short_fit_writes_no_checkpoint(data, tmp_path):
    kill_in(3, Mortal(), Training(data.X, data.labels, checkpoints=tmp_path))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("device", DEVICES)
def test_divergence_is_an_error(data, device):
    with pytest.raises(FloatingPointError, match="diverged in epoch 1"):
        Descent(learning_rate=1e30, device=device).learn(data)


@pytest.mark.parametrize("device", DEVICES)
def test_saved_state_holds_no_torch_object_and_scores_without_a_gpu(data, device, monkeypatch):
    model = learned(Small(device=device), data)
    saved, scores = pickle.dumps(model), model.scores(data.X)
    assert b"torch" not in saved
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    loaded = pickle.loads(saved).set_params(device="cuda")
    np.testing.assert_allclose(loaded.scores(data.X), scores, atol=1e-5)
    assert loaded.fitted_network()[0].type == "cpu"


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"device": "cuda:99"}, "finds .* CUDA devices"),
        ({"device": "gpu"}, "unknown device"),
        ({"precision": "float16"}, "unknown precision"),
        ({"epochs": 0}, "epochs must be a whole number of at least 1, not 0"),
        ({"epochs": None}, "epochs must be"),
        ({"learning_rate": "1e-3"}, "learning_rate must be a number"),
        ({"validation_share": 1}, "from 0 to 0.9"),
    ],
)
def test_bad_settings_are_named(data, setting, message):
    with pytest.raises(InputError, match=message):
        Small(**setting).fit(data.X, data.labels)


@pytest.mark.parametrize("device", DEVICES)
def test_every_form_of_the_features_trains_alike(data, device, monkeypatch):
    X = np.where(np.abs(data.X) > 1, data.X, 0)

    def scores(X):
        return learned(Descent(device=device, precision="float32"), Training(X, data.labels)).scores(X)

    resident = scores(X)
    assert np.array_equal(scores(sparse.csr_matrix(X)), resident)
    monkeypatch.setattr(batches, "RESIDENT_CELLS", 0)
    np.testing.assert_allclose(scores(sparse.csr_matrix(X)), resident, atol=1e-6)
    monkeypatch.setattr(batches, "BAG_COLUMNS", 0)
    monkeypatch.setattr(batches, "BAG_DENSITY", 1)
    assert TableRows(X, torch.device("cpu")).as_bags
    np.testing.assert_allclose(scores(X), resident, atol=1e-5)


def test_a_huge_first_layer_is_declined_with_its_size():
    with pytest.raises(Declined, match="500,000 x 1,000"):
        FeatureLayer(500_000, 1000)


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_dropout_drops_its_rate_everywhere_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    ones = torch.ones(50_001, 4)
    dropped = dropout(ones, rate, training=True)
    assert (dropped == 0).float().mean(dim=0).tolist() == pytest.approx([rate] * 4, abs=0.01)
    assert dropped.unique().tolist() == pytest.approx([0, 1 / (1 - rate)])
    assert torch.equal(dropout(ones, rate, training=False), ones)
