import numpy as np
import pytest
from scipy import sparse


@pytest.fixture(params=["dense", "wide", "sparse"])
def problem(request):
    """Features and five labels, in each form that the solver treats differently."""
    rng = np.random.default_rng(0)
    if request.param == "sparse":
        X = sparse.random(150, 300, density=0.03, format="csr", random_state=rng) * 3
    elif request.param == "wide":
        X = rng.normal(size=(60, 420))
    else:
        X = rng.normal(size=(150, 8)) @ rng.normal(size=(8, 8)) + 5
    signal = X @ rng.normal(size=(X.shape[1], 5))
    signal = signal / signal.std(axis=0) + rng.normal(size=signal.shape)
    cuts = np.diag(np.quantile(signal, [0.3, 0.5, 0.7, 0.8, 0.93], axis=0))
    return X, (signal > cuts).astype(np.int8)
