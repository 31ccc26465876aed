"""Trees from a damaged file are refused, or fail with an exception. They never crash or hang."""

import copy

import numpy as np
import pytest

from mlcbench import make_method

X = np.random.default_rng(0).normal(size=(80, 4))
Y = X[:, :2] > 0


def trees_of(model):
    """Each part that holds trees, with the whole-number arrays of its first one."""
    if hasattr(model, "trees_"):
        return [(model, [array for array in model.trees_[0] if array.dtype.kind in "iu"])]
    (_, boosting), (_, forest) = model.stack_.members[:2]
    return [(boosting, boosting.models[0][1:3]), (forest, [*forest.trees[0], *forest.positives])]


@pytest.fixture(scope="module", params=["forest", "auto"])
def model(request):
    return make_method(request.param, trees=2).fit(X, Y)


@pytest.mark.parametrize("value", [0, 1, -2, 30_000, 2**31 - 1])
def test_any_stored_index_may_be_wrong(model, value):
    rng, failures = np.random.default_rng(0), 0
    for _ in range(40):
        damaged = copy.deepcopy(model)
        for part, arrays in trees_of(damaged):
            part.check_loaded()
            array = arrays[rng.integers(len(arrays))]
            array.flat[rng.integers(min(array.size, 6))] = np.array(value).astype(array.dtype)
        try:
            for part, _ in trees_of(damaged):
                part.check_loaded()
            assert damaged.decision_function(X).shape == Y.shape
        except (ValueError, IndexError):
            failures += 1
    assert failures or value in (0, 1)  # which may leave a valid tree
