import json

import numpy as np
import pytest

from mlcbench.data.dataset import Dataset
from mlcbench.data.profile import profile


def test_a_profile_worked_by_hand():
    Y = np.int8([[1, 1, 0], [1, 0, 0], [1, 0, -1], [1, 0, 0], [0, 0, 0]])
    found = profile(Dataset(np.zeros((5, 2)), Y, ["a", "b", "c"]))
    assert (found.pop("irlbl"), found.pop("support")) == ([1, 4, None], [4, 1, 0])
    expected = {"rows": 5, "features": 2, "labels": 3, "cardinality": 1, "density": 1 / 3, "label_sets": 3}
    expected |= {"mean_ir": 2.5, "max_ir": 4, "scumble": (1 - 2 / 2.5) / 5, "unknown_share": 1 / 15}
    expected |= {"test_rows": 0, "copies": 0, "equal_rows": 5}
    assert found == pytest.approx(expected)


def test_text_without_any_positive_has_no_undefined_number():
    found = profile(Dataset(["a", "b"], np.zeros((2, 2), np.int8), ["p", "q"]))
    assert json.loads(json.dumps(found, allow_nan=False))["mean_ir"] is found["features"] is None
