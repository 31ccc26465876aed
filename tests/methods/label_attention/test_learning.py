from dataclasses import replace

import numpy as np
import pytest
import torch

from mlcbench import make_method
from mlcbench.errors import Declined, InputError
from mlcbench.methods.label_attention import buckets
from mlcbench.methods.label_attention.epoch_mean import EpochMean
from mlcbench.numerics.ranks import mean_average_precision

DEVICES = [
    "cpu",
    pytest.param(
        "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
    ),
]
NETWORKS = {
    "dmlan": {},
    "dmlan stacked": {"depth": 2, "label_vectors": "words", "encoder": True},
    "xml_cnn": {},
    "dxml": {"neighbours": 1, "cluster_rows": 8},
    "sgm": {},
    "sgm global": {"global_embedding": True},
    "attention_xml": {"average_from": 50},
    "attention_xml tree": {
        "average_from": 60,
        "widest": 4,
        "leaf_size": 2,
        "beam": 3,
        "width": 48,
        "scorer_width": 64,
        "learning_rate": 0.01,
        "state_dropout": 0,
    },
    "exam": {},
    "lsan": {},
}


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("case", NETWORKS)
def test_overfits_a_small_batch_and_scores_each_document_alone(quick, messages, case, device):
    texts, Y = messages.X[:12], messages.Y[:12]
    method = quick(case.split()[0], **NETWORKS[case], epochs=60, validation_share=0, dropout=0, device=device)
    method.fit(texts, Y, label_texts=messages.label_names)
    assert mean_average_precision(Y, method.decision_function(texts)) == pytest.approx(1)
    assert (method.predict(texts) == Y).mean() > 0.95

    odd = ["", "unheard", "refund", " ".join(messages.X[:40]), *messages.X[20:23]]
    alone = np.concatenate([method.decision_function([text]) for text in odd])
    np.testing.assert_allclose(method.decision_function(odd), alone, atol=1e-4)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", ["dmlan", "xml_cnn", "sgm", "lsan"])
def test_micro_batches_add_up_to_the_whole_step(quick, messages, monkeypatch, name, device):
    def fit():
        method = quick(name, epochs=1, dropout=0, precision="float32", learning_rate=1e-3, device=device)
        return method.fit(messages.X[:40], messages.Y[:40]).decision_function(messages.X[40:50])

    whole = fit()
    monkeypatch.setitem(buckets.CELLS, device, 3000)
    np.testing.assert_allclose(fit(), whole, atol=1e-5 if device == "cpu" else 1e-3)


@pytest.mark.parametrize("device", DEVICES[1:])
@pytest.mark.parametrize("name", ["dmlan", "xml_cnn", "dxml", "sgm", "attention_xml", "exam", "lsan"])
def test_a_gpu_fit_repeats_and_scores_alike_on_a_cpu(quick, messages, name, device):
    first, second = (quick(name, device=device).fit(messages.X[:100], messages.Y[:100]) for _ in range(2))
    scores = first.decision_function(messages.X[100:])
    np.testing.assert_allclose(second.decision_function(messages.X[100:]), scores, atol=1e-6)
    np.testing.assert_allclose(
        first.set_params(device="cpu").decision_function(messages.X[100:]), scores, atol=1e-4
    )


@pytest.mark.parametrize("device", DEVICES[1:])
@pytest.mark.parametrize("case", NETWORKS)
def test_recorded_steps_equal_plain_ones(quick, messages, monkeypatch, case, device):
    def fit():
        method = quick(case.split()[0], **NETWORKS[case], epochs=3, dropout=0, device=device)
        if hasattr(method, "state_dropout"):
            method.state_dropout = 0
        return method.fit(messages.X, messages.Y)

    replays = []
    replay = torch.cuda.CUDAGraph.replay
    monkeypatch.setattr(torch.cuda.CUDAGraph, "replay", lambda graph: replays.append(replay(graph)))
    recorded = fit()
    assert len(replays) > 20
    monkeypatch.setattr(type(recorded), "recordable", False)
    np.testing.assert_allclose(recorded.history_["loss"], fit().history_["loss"], rtol=1e-3)


def test_attention_falls_on_a_labels_cue(quick, messages):
    method = quick("dmlan").fit(messages.X, messages.Y)
    document = method.transformed(["hello could you help with my invoice and the courier today"])
    weights = method.attention(document)
    np.testing.assert_allclose(weights.sum(axis=0), 1, rtol=1e-5)
    assert [document.vocabulary[document.ids[place]] for place in weights.argmax(axis=0)[:2]] == [
        "invoice",
        "courier",
    ]
    table = method.artefacts(document)["word_attention"]
    assert set(table["label"]) == {0, 1}
    assert table["weight"][: len(weights)] == weights[:, table["label"][0]].tolist()


def test_an_epoch_ends_on_the_mean_of_its_second_half():
    layer = torch.nn.Linear(1, 1, bias=False)
    mean = EpochMean(layer, 32)
    with torch.no_grad():
        layer.weight.zero_()
        for step in range(32):
            mean.see(step)
            layer.weight += 1
        mean.replace_weights()
    assert layer.weight.item() == np.mean(range(18, 33, 2))


def test_centred_gradients_sum_to_zero_for_each_unit(untrained):
    method, network, text = untrained("xml_cnn")
    network(text).sum().backward()
    assert network.bottleneck.weight.grad.sum(1).abs().max() > 0.1
    method.adjust_gradients(network)
    assert network.bottleneck.weight.grad.sum(1).abs().max() < 1e-4


def test_random_label_vectors_do_not_depend_on_the_labels(untrained, tokenised):
    def vectors(kind, data):
        return untrained("dmlan", data, label_vectors=kind)[1].C

    other = replace(tokenised, truth=tokenised.labels[::-1].copy())
    assert torch.equal(vectors("random", tokenised), vectors("random", other))
    assert not torch.equal(vectors("lvq", tokenised), vectors("lvq", other))


@pytest.mark.parametrize("name", ["dmlan", "xml_cnn", "dxml", "sgm", "attention_xml", "exam", "lsan"])
def test_on_noise_defaults_stay_near_the_prior_and_still_choose_labels(name):
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in rng.integers(300, size=6)) for _ in range(700)]
    Y = rng.random((700, 12)) < 0.6 ** np.arange(1, 13)
    small = {} if name == "dxml" else {"tokens": {"dimensions": 32}}
    method, prior = (m.fit(texts[:200], Y[:200]) for m in (make_method(name, **small), make_method("prior")))
    assert method.score(texts[200:], Y[200:]) > prior.score(texts[200:], Y[200:]) - 0.03
    assert method.predict(texts[200:]).any()


@pytest.mark.parametrize("name", ["exam", "lsan"])
def test_labels_past_max_labels_are_declined(quick, messages, name):
    with pytest.raises(Declined, match="6 labels, and max_labels is 5"):
        quick(name, max_labels=5).fit(messages.X[:10], messages.Y[:10])


def test_averaging_gives_the_mean_of_the_later_epochs(quick, messages):
    def weights(epochs):
        method = quick("attention_xml", epochs=epochs, average_from=2, validation_share=0)
        return method.fit(messages.X[:16], messages.Y[:16]).weights_

    second, third = weights(2), weights(3)
    np.testing.assert_allclose(
        third["averaged.0.Wa"], (second["live.0.Wa"] + third["live.0.Wa"]) / 2, atol=1e-6
    )


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("dmlan", {"label_vectors": "word"}, "did you mean 'words'"),
        ("dmlan", {"depth": 0}, "depth must be"),
        ("xml_cnn", {"windows": [0]}, "windows must be"),
        ("attention_xml", {"leaf_size": 1}, "leaf_size must be"),
    ],
)
def test_bad_settings_are_named(quick, messages, name, params, message):
    with pytest.raises(InputError, match=message):
        quick(name, **params).fit(messages.X[:10], messages.Y[:10])


@pytest.mark.parametrize(("name", "params"), [("dmlan", {"depth": 2, "preset": "authors"}), ("dxml", {})])
def test_too_many_labels_are_declined_with_the_size(quick, messages, name, params):
    with pytest.raises(Declined, match="18,000 x 18,000"):
        quick(name, **params).fit(messages.X[:10], np.tile(messages.Y[:10], 3000))


@pytest.mark.parametrize("labels, rate", [(100, 0.003), (101, 0.001)])
def test_xml_cnn_takes_smaller_steps_with_many_labels(quick, messages, labels, rate):
    texts, Y = messages.X[:20], np.random.default_rng(0).random((20, labels)) < 0.2
    default, given = (quick("xml_cnn", epochs=1, learning_rate=each).fit(texts, Y) for each in (None, rate))
    np.testing.assert_array_equal(default.decision_function(texts), given.decision_function(texts))
