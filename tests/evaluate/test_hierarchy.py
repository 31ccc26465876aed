import pytest

from mlcbench import score
from mlcbench.data.labels import Labels, LabelSpace

# A graph: e has two parents, and is three steps below a.
SPACE = LabelSpace(list("abcdef"), parents=[[], [0], [0], [1], [3, 5], []])


@pytest.mark.parametrize(
    ("truth", "chosen", "expected"),
    [
        ([0, 1, 0, 0, 0, 0], [0, 0, 1, 0, 0, 0], 2 / 4),
        ([0, 0, 0, 0, 1, 0], [0, 0, 1, 0, 0, 0], 2 / 7),
        ([0, 0, 0, 0, 1, 0], [1, 1, 0, 1, 1, 1], 1),
        ([-1, -1, 1, 0, 0, 0], [0, 0, 0, 1, 0, 0], 2 / 4),
    ],
)
def test_ancestors_earn_partial_credit(truth, chosen, expected):
    assert score(Labels.from_matrix([truth], SPACE), chosen=[chosen])["hierarchical_f1"] == pytest.approx(
        expected
    )
    assert "hierarchical_f1" not in score([truth], chosen=[chosen])
