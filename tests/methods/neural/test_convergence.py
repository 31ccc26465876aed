import numpy as np
import pytest

from mlcbench import make_method
from mlcbench.methods.neural.convergence import still_improving

FALLING, FLAT = [5, 4, 3, 2, 1], [5, 2, 1.1, 1.05, 1]


@pytest.mark.parametrize(
    ("loss", "validation", "expected"),
    [
        (FLAT, [0.5, 0.6, 0.7, 0.7, 0.72], "the held-out score rose by 0.020 in the last 1 of 5 epochs"),
        (FALLING, [0.5, 0.7, 0.7, 0.6, 0.7], None),  # a tie is no gain
        (FALLING, [None] * 5, "25% of the training loss's fall came in the last 1 of 5 epochs"),
        (FLAT, [], None),
        ([1] * 5, [], None),
        ([1], [0.9], "one epoch cannot show convergence"),
    ],
)
def test_only_a_late_gain_counts(loss, validation, expected):
    assert still_improving({"epoch": range(len(loss)), "loss": loss, "validation": validation}) == expected


def test_a_fit_that_runs_out_of_epochs_says_so_and_one_that_stops_early_does_not():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 10))
    Y = X[:, :6] + rng.normal(size=(300, 6)) > 0

    def tables(**params):
        method = make_method("nn_ad", hidden=8, validation_share=0.3, patience=3, **params).fit(X, Y)
        return method.artefacts(method.transformed(X))

    assert "held-out score rose" in tables(epochs=3, learning_rate=0.02)["unconverged"]["reason"][0]
    assert "unconverged" not in tables(epochs=300, learning_rate=0.3)
