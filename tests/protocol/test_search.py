from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pytest

from mlcbench.errors import Declined
from mlcbench.evaluate.registry import metrics_named
from mlcbench.methods.base import Method
from mlcbench.methods.own_threshold import ThresholdMethod
from mlcbench.methods.training import Training
from mlcbench.protocol.isolation import FitStopped
from mlcbench.protocol.recipe import Search
from mlcbench.protocol.search import held_out_predictions, qualities

rng = np.random.default_rng(0)
Y = (rng.random((90, 3)) < [0.5, 0.5, 0.15]).astype(np.int8)
X = Y + 0.1 * rng.standard_normal(Y.shape)


@dataclass(kw_only=True, eq=False)
class Echo(Method):
    sign: float = -1

    def learn(self, data):
        if self.sign == 0:
            raise FloatingPointError

    def scores(self, X):
        return self.sign * X


@dataclass(kw_only=True, eq=False)
class Memory(Method):
    """Scores 1 for a row whose first feature it has seen."""

    scale: str = "none"

    def learn(self, data):
        self.seen_ = data.X[:, 0]

    def scores(self, X):
        return np.repeat(np.isin(X[:, :1], self.seen_), 3, axis=1).astype(float)


def test_the_best_candidate_wins_and_a_diverging_one_loses():
    candidates = [{}, {"sign": 0}, {"sign": 1}, {"sign": 2}]
    for metric in "average_precision", "ranking_loss":
        search = Search(candidates, {"folds": 3}, metrics_named([metric]))
        shared, apart = (
            qualities(lambda params: Echo(**params), Training(X, Y), search, 0, isolate)
            for isolate in (False, True)
        )
        assert shared.argmax() == 2
        assert shared[1] == -np.inf
        np.testing.assert_array_equal(shared, apart)


def test_inner_folds_scale_and_resample_their_own_training_part():
    fitted, validated = [], []

    class Spy(Echo):
        def learn(self, data):
            fitted.append((data.X[: data.originals].mean(axis=0), data.originals, len(data.origins)))

        def scores(self, X):
            validated.append(len(X))
            return X

    search = Search([{}], {"folds": 3}, metrics_named(["macro_auc"]))
    qualities(lambda params: Spy(resample="ml_ros"), Training(X, Y), search, 0)
    assert sum(validated) == len(Y)
    for (means, originals, added), held in zip(fitted, validated, strict=True):
        np.testing.assert_allclose(means, 0, atol=1e-12)
        assert originals + held == len(Y)
        assert added > 0


def test_no_row_is_scored_by_a_model_that_saw_its_group():
    groups = np.arange(90) // 3
    features = np.column_stack([groups, X])
    for given, remembered in (groups, False), (None, True):
        parts = held_out_predictions(Memory, Training(features, Y, groups=given), seed=0, fits=3)
        assert any(part.scores.any() for part in parts) == remembered


def test_a_hold_out_drops_added_rows_that_were_made_from_it():
    raw = Training(np.column_stack([np.arange(90), X]), Y)
    data = raw.resampled(raw.resampling("ml_ros", 0))
    fitted, held = data.hold_out(0.5, 0)
    assert 0 < len(fitted.origins) < len(data.origins)
    assert len(held.X) == 45
    assert not np.isin(fitted.X[:, 0], held.X[:, 0]).any()


@pytest.mark.parametrize("isolate", [False, True])
def test_an_excused_error_declines_and_another_does_not(isolate):
    for error, outcome in (IndexError, Declined), (OSError, FitStopped if isolate else OSError):

        def make(error=error):
            raise error("no")

        with pytest.raises(outcome):
            next(held_out_predictions(make, Training(X, Y), 0, 1, isolate, excused=(LookupError,)))


def test_a_threshold_costs_a_trial_fit_only_if_it_is_used_and_has_no_validation_rows():
    fits, wide = [], np.tile(X, 40)

    @dataclass(kw_only=True, eq=False)
    class Counted(ThresholdMethod):
        learns_by_heart = True

        def learn(self, data):
            fits.append(len(data.X))
            self.learn_threshold(data)

        def scores(self, X):
            return X[:, :3]

    def fits_of(work):
        fits.clear()
        work()
        return len(fits)

    def search(metric):
        settings = Search([{}], {"folds": 3}, metrics_named([metric]))
        return qualities(lambda _: Counted(), Training(wide, Y), settings, 0)

    assert fits_of(lambda: Counted().fit(wide, Y)) == 2
    assert fits_of(lambda: Counted().fit(wide[:60], Y[:60], validation=(wide[60:], Y[60:]))) == 1
    assert fits_of(lambda: [*held_out_predictions(Counted, Training(wide, Y), 0, 1)]) == 1
    assert fits_of(lambda: search("average_precision")) == 3
    assert fits_of(lambda: search("micro_f1")) == 6


def test_the_clock_of_held_out_fits_runs_only_while_the_method_works():
    events = []

    @contextmanager
    def clock():
        events.append("start")
        yield
        events.append("stop")

    def make():
        events.append("build")
        return Memory()

    next(held_out_predictions(make, Training(X, Y), 0, 1, clock=clock))
    assert events == ["build", "start", "stop", "start", "stop"]
