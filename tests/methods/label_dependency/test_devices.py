"""Each of the family's methods on each device: resuming, CUDA graphs, and agreement with the CPU."""

import pickle

import numpy as np
import pytest
import torch

from mlcbench.methods.factory import make_method
from mlcbench.methods.neural import checkpoints
from mlcbench.methods.training import Training
from mlcbench.numerics.ranks import mean_average_precision

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
pytestmark = pytest.mark.parametrize("name", ["nn_ad", "nn_ad_omega", "crbm", "c2ae"])


@pytest.fixture
def data(twins, tmp_path):
    labels = np.where(np.random.default_rng(0).random(twins.Y.shape) < 0.2, -1, twins.Y).astype(np.int8)
    return Training(twins.X, labels, checkpoints=tmp_path)


def learned(name, data, **settings):
    method = make_method(name)
    method.set_params(**method.quick | settings).learn(data)
    return method


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_a_killed_fit_resumes_to_the_same_scores(name, device, data, monkeypatch):
    settings = {"epochs": 4, "device": device, "validation_share": 0}
    unbroken = learned(name, data, **settings)
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)
    ran, after_epoch = [], type(unbroken).after_epoch

    def dies_once(self, network, epoch):
        ran.append(epoch)
        if ran == [1, 2, 3]:
            raise KeyboardInterrupt
        after_epoch(self, network, epoch)

    monkeypatch.setattr(type(unbroken), "after_epoch", dies_once)
    with pytest.raises(KeyboardInterrupt):
        learned(name, data, **settings)
    assert np.array_equal(learned(name, data, **settings).scores(data.X), unbroken.scores(data.X))
    assert ran == [1, 2, 3, 3, 4]


@needs_cuda
def test_a_replayed_graph_trains_like_plain_steps(name, data, monkeypatch):
    replayed = learned(name, data, device="cuda", track_objective=True)
    monkeypatch.setattr(type(replayed), "recordable", False)
    plain = learned(name, data, device="cuda", track_objective=True)
    np.testing.assert_allclose(replayed.scores(data.X), plain.scores(data.X), atol=1e-5)
    np.testing.assert_allclose(replayed.history_["loss"], plain.history_["loss"], rtol=1e-5)


@needs_cuda
def test_cuda_learns_as_well_as_the_cpu_and_its_model_moves_there(name, data, twins):
    gpu, cpu = (learned(name, data, device=device) for device in ("cuda", "cpu"))
    quality = [mean_average_precision(twins.Y, model.scores(data.X)) for model in (gpu, cpu)]
    assert quality[0] == pytest.approx(quality[1], abs=0.03)
    moved = pickle.loads(pickle.dumps(gpu)).set_params(device="cpu")
    np.testing.assert_allclose(moved.scores(data.X), gpu.scores(data.X), atol=1e-5)
