import numpy as np
import pytest
import torch

from mlcbench import load
from mlcbench.methods.factory import make_method
from mlcbench.methods.training import Training
from mlcbench.preprocess.tokeniser import Tokeniser


@pytest.fixture(scope="session")
def messages():
    return load("synthetic_text", rows=200)


@pytest.fixture(scope="session")
def tokenised(messages):
    """Twelve documents of unlike lengths, one of them a single word."""
    texts = [*messages.X[:11], "refund"]
    return Training(Tokeniser(dimensions=6).fit_transform(texts), messages.Y[:12], messages.label_names)


@pytest.fixture
def quick():
    def make(name, **params):
        method = make_method(name)
        return method.set_params(**method.quick | params)

    return make


@pytest.fixture
def untrained(quick, tokenised):
    """A method, its initial network without dropout, and all the documents as one padded batch."""

    def build(name, data=tokenised, device="cpu", **params):
        torch.manual_seed(0)
        method = quick(name, **params)
        method.label_count_ = data.labels.shape[1]
        method.set_up(data)
        network = method.network().eval()
        with torch.no_grad():
            method.initialise(network, data)
        rows = np.arange(len(data.X))
        text = method.batching(data.X, torch.device(device)).inputs(rows, torch.tensor(rows, device=device))
        return method, network.to(device), text

    return build
