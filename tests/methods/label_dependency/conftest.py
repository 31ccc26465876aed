import numpy as np
import pytest

from mlcbench.methods.training import Training


@pytest.fixture
def twins():
    """Synthetic rows on which label i and label i + 4 are noisy copies of each other."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 8))
    return Training(X, (np.tile(X[:, :4], 2) + 0.3 * rng.normal(size=(300, 8)) > 0.4).astype(np.int8))
