import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_auc_score
from sklearn.metrics.pairwise import cosine_similarity

from mlcbench import score
from mlcbench.evaluate.retrieval import precision_recall_curves

SIMILARITY = {
    "distance": lambda a, b: -((a[:, None] - b) ** 2).sum(axis=2),
    "shared_class": lambda a, b: a @ b.T,
    "cosine": cosine_similarity,
}


def problem(seed, ties, rows=10):
    rng = np.random.default_rng(seed)
    Y = (rng.random((rows, 3)) < 0.4).astype(np.int8)
    Y[0], Y[1] = 1, 0
    text, image = rng.integers(0, 3, (2, rows, 3)) / 2 if ties else rng.random((2, rows, 3))
    return Y, text, image


def queries(Y, asking, gallery, rule):
    return [
        pair for pair in zip(Y @ Y.T > 0, SIMILARITY[rule](asking, gallery), strict=True) if pair[0].any()
    ]


@pytest.mark.parametrize("rule", SIMILARITY)
@settings(max_examples=8)
@given(st.integers(0, 10_000), st.booleans())
def test_map_is_the_mean_of_scikit_learns_average_precision(rule, seed, ties):
    Y, text, image = problem(seed, ties and rule != "cosine")
    if rule == "cosine":
        text, image = text - 0.5, image - 0.5
    ours = score(Y, {"image": image, "text": text}, retrieval=rule)
    forth = np.mean([average_precision_score(*query) for query in queries(Y, text, image, rule)])
    back = np.mean([average_precision_score(*query) for query in queries(Y, image, text, rule)])
    expected = {"map_text_to_image": forth, "map_image_to_text": back, "map": (forth + back) / 2}
    if rule != "cosine":
        expected |= {"auc_text": roc_auc_score(Y, text), "auc_image": roc_auc_score(Y, image)}
    assert ours == pytest.approx(expected)


@settings(max_examples=10)
@given(st.integers(0, 10_000), st.booleans())
def test_curves_take_the_best_precision_at_each_recall_or_beyond(seed, ties):
    Y, text, image = problem(seed, ties, rows=30)
    curves = precision_recall_curves(Y, {"text": text, "image": image}, "distance")
    expected = []
    for query in queries(Y, text, image, "distance"):
        precision, recall, _ = precision_recall_curve(*query)
        expected.append([precision[:-1][recall[:-1] >= step / 20 - 1e-12].max() for step in range(21)])
    assert curves["direction"] == ["text_to_image"] * 21 + ["image_to_text"] * 21
    assert curves["precision"][:21] == pytest.approx(np.mean(expected, axis=0))


def test_a_gallery_in_class_order_does_not_reward_constant_scores():
    Y, flat = np.repeat(np.eye(2, dtype=np.int8), 50, axis=0), np.full((100, 2), 0.5)
    assert set(score(Y, {"text": flat, "image": flat}).values()) == {0.5}


def test_the_first_of_two_other_names_stands_for_the_text():
    Y, a, b = problem(0, ties=False)
    expected = score(Y, {"text": a, "image": b})
    assert score(Y, {"title": a, "audio": b}) == expected
    assert score(Y, {"image": b, "tags": a}) == expected


def test_memory_is_far_below_that_of_all_pairs():
    Y, text, image = problem(0, ties=False, rows=2000)
    tracemalloc.start()
    score(Y, {"text": text, "image": image})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 2000 * 8 / 3
