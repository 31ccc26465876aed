import numpy as np
import pytest
from scipy import sparse


@pytest.fixture(scope="package")
def topics():
    """Makes synthetic rows with two labels each. A label has two features, and its topic one."""

    def make(rows, labels, seed=0):
        rng = np.random.default_rng(seed)
        own = rng.integers(labels, size=rows)
        pairs = np.column_stack([own, own ^ 1])
        columns = np.hstack([2 * pairs, 2 * pairs + 1, 2 * labels + own[:, None] // 20])
        return _ones(columns, 2 * labels + labels // 20 + 1), _ones(pairs, labels)

    return make


def _ones(columns, width):
    rows = np.repeat(np.arange(len(columns)), columns.shape[1])
    return sparse.csr_matrix((np.ones(columns.size), (rows, columns.ravel())), (len(columns), width))
