import numpy as np
import pytest

from mlcbench import score
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.data.predictions import Predictions
from mlcbench.evaluate import bootstrap
from mlcbench.evaluate.accumulation import evaluate
from mlcbench.evaluate.bootstrap import Bootstrap
from mlcbench.evaluate.registry import METRICS, metrics_named
from mlcbench.evaluate.significance import bootstrap_interval


def test_a_resample_has_the_metrics_of_its_rows():
    rng = np.random.default_rng(0)
    space = LabelSpace(list("abcdefg"), parents=[[], [0], [0], [1, 2], [], [4], []])
    labels = Labels.from_matrix(rng.choice([1, 0, -1], (30, 7), p=[0.15, 0.75, 0.1]), space)
    scores = rng.random(labels.shape)
    whole, drawn = Predictions.of(np.arange(30), scores, scores > 0.6), Bootstrap.draw(30, 4, seed=1)
    result = evaluate(labels, lambda: [whole[:11], whole[11:]], METRICS, training=labels, bootstrap=drawn)
    assert result.values == pytest.approx(score(labels, whole, training=labels))
    assert result.values.keys() - result.resampled.keys() == {"macro_auc", "macro_auprc", "micro_auprc"}
    for number, weights in enumerate(drawn.weights[1:].astype(int)):
        rows = np.repeat(np.arange(30), weights[drawn.bundle])
        expected = score(labels[rows], whole[rows], metrics=result.resampled, training=labels)
        assert {name: values[number] for name, values in result.resampled.items()} == pytest.approx(expected)


def test_a_group_is_drawn_whole():
    bundle = Bootstrap.draw(6, 3, groups=np.array([7, 7, 2, 9, 2, 7])).bundle
    assert bundle[0] == bundle[1] == bundle[5] != bundle[2] == bundle[4] != bundle[3]


@pytest.mark.parametrize("bundles", [4096, 50])
def test_paired_intervals_of_equal_methods_cover_zero_19_times_in_20(bundles, monkeypatch):
    monkeypatch.setattr(bootstrap, "MAX_BUNDLES", bundles)
    rng, metrics, misses = np.random.default_rng(0), metrics_named(["average_precision", "micro_f1"]), []
    for seed in range(120):
        Y = rng.random((150, 5)) < 0.3
        shared, drawn = rng.normal(Y), Bootstrap.draw(150, 100, seed)
        first, second = (
            evaluate(
                Labels.from_matrix(Y),
                [Predictions.of(np.arange(150), s, s > 0.5)].copy,
                metrics,
                bootstrap=drawn,
            )
            for s in rng.normal(shared, 0.3, (2, *Y.shape))
        )
        for name in metrics:
            lead = first.values[name] - second.values[name], first.resampled[name] - second.resampled[name]
            misses.append(bootstrap_interval(*lead).sign != 0)
    assert 0.01 < np.mean(misses) < 0.1
