"""`transformer`, on tiny random encoders."""

import shutil

import numpy as np
import pytest
import torch
import transformers

import mlcbench
from mlcbench.contract.samples import sample
from mlcbench.data.labels import UNKNOWN
from mlcbench.errors import InputError
from mlcbench.methods.neural import checkpoints
from mlcbench.methods.training import Training
from mlcbench.methods.transformer.architectures import LISTED
from mlcbench.methods.transformer.network import OneDNNLinear
from mlcbench.methods.transformer.packing import Packing
from mlcbench.methods.transformer.transformer import Transformer
from mlcbench.preprocess.encoders.pretrained import find
from tests.methods.neural.test_loop import DEVICES, Killed
from tests.tiny_models import SIZES, saved, tiny_bert

X, Y = sample("text")
WORDS = sorted({word for text in X for word in text.split()})
CPU = torch.device("cpu")
OWN_KEYS = {
    "deberta-v2": {  # as in DeBERTa-v3
        **{"relative_attention": True, "position_buckets": 16, "pos_att_type": ["p2c", "c2p"]},
        **{"norm_rel_ebd": "layer_norm", "share_att_key": True},
    },
    "distilbert": {"hidden_dim": 64},
    "modernbert": dict.fromkeys(("bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"), 2),
    "mpnet": {"pad_token_id": 1},
}


def of_kind(kind, folder, **config):
    """An encoder of this architecture, with the tiny BERT's tokenizer."""
    tiny_bert(folder, WORDS)
    own = {"vocab_size": 128, "intermediate_size": 64, "max_position_embeddings": 64, "pad_token_id": 0}
    return saved(
        folder, transformers.AutoConfig.for_model(kind, **SIZES | own | OWN_KEYS.get(kind, {}) | config)
    )


def reloaded(method, folder, **options):
    mlcbench.save_model(mlcbench.Model(method, list("abcd"), {}), folder / "model")
    return mlcbench.load_model(folder / "model", **options)


@pytest.mark.parametrize("kind", LISTED)
def test_packed_texts_score_as_each_does_alone_in_transformers_and_after_saving(kind, tmp_path):
    folder = of_kind(kind, tmp_path / "encoder")
    method = Transformer(model=folder, epochs=2).fit(X[:40], Y[:40])
    plain, tokenizer, weights = find(folder).network(), find(folder).tokenizer(), method.weights_
    before = plain.state_dict()
    after = {name: torch.tensor(weights[f"encoder.{name}"]) for name in before}
    assert any(not torch.equal(after[name], before[name]) for name in before)
    plain.load_state_dict(after)
    expected = []
    for text in X[40:50]:
        states = plain(input_ids=torch.tensor([tokenizer.encode(text).ids])).last_hidden_state[0].detach()
        shares = (states @ torch.tensor(weights["queries"]).T).softmax(dim=0)
        logits = (shares * (states @ torch.tensor(weights["weights"]).T)).sum(dim=0)
        expected.append((logits + torch.tensor(weights["bias"])).sigmoid())
    np.testing.assert_allclose(method.decision_function(X[40:50]), np.array(expected), atol=1e-5)

    texts, revision = [*X[40:50], "", "filler1 " * 200], find(folder).revision
    shutil.rmtree(folder)
    model = reloaded(method, tmp_path)
    np.testing.assert_array_equal(model.decision_function(texts), method.decision_function(texts))
    assert model.method.pinned_ == f"{folder}@{revision}"


@pytest.mark.parametrize(("kind", "config"), [("roformer", {}), ("bert", {"hidden_act": "mish"})])
def test_any_other_encoder_is_fitted_but_opens_only_with_trust(kind, config, tmp_path):
    method = Transformer(model=of_kind(kind, tmp_path / "encoder", **config), epochs=1).fit(X[:40], Y[:40])
    with pytest.raises(InputError, match="--trust transformers"):
        reloaded(method, tmp_path)
    trusted = reloaded(method, tmp_path, trust=["transformers"])
    np.testing.assert_array_equal(trusted.decision_function(X[:5]), method.decision_function(X[:5]))
    method.architecture_.kind = kind
    with pytest.raises(InputError, match="not a listed one"):
        reloaded(method, tmp_path)


def test_a_saved_configuration_cannot_choose_the_attention(tiny_encoder, tmp_path):
    method = Transformer(model=tiny_encoder, epochs=1).fit(X[:40], Y[:40])
    method.architecture_.config |= dict.fromkeys(("attn_implementation", "_attn_implementation"), "absent")
    assert reloaded(method, tmp_path).method.architecture_.build().config._attn_implementation == "sdpa"


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_it_learns_from_words_past_the_models_window(tiny_encoder, device, precision):
    texts = ["filler1 " * 70 + text for text in X]
    settings = {
        "model": tiny_encoder,
        "epochs": 4,
        "batch_size": 16,
        "device": device,
        "precision": precision,
    }
    whole, cut = (Transformer(**settings, max_tokens=n).fit(texts[:90], Y[:90]) for n in (2048, 64))
    assert mlcbench.score(Y[90:], whole.decision_function(texts[90:]))["macro_auc"] > 0.8
    assert np.ptp(cut.decision_function(texts[90:]), axis=0).max() < 1e-5


def test_unknown_labels_are_not_taken_as_negative(tiny_encoder):
    hidden = Y.copy()
    hidden[np.arange(len(Y)) % 3 > 0, 0] = UNKNOWN
    method = Transformer(model=tiny_encoder, epochs=10, batch_size=16, validation_share=0).fit(X, hidden)
    assert method.decision_function(X)[Y[:, 0] == 1, 0].mean() > 0.7  # as negatives, they would give a third


def test_it_stops_early_and_tunes_its_threshold_on_the_validation_rows(tiny_encoder):
    method = Transformer(model=tiny_encoder, epochs=20, patience=2).fit(
        X[:90], Y[:90], validation=(X[90:], 1 - Y[90:])
    )
    assert len(method.history_["epoch"]) == method.best_epoch_ + 2 < 20
    assert method.predict(X[90:]).mean() > 0.8  # most of these labels are true


def test_a_killed_fit_resumes_its_schedule_to_the_same_bits(tiny_encoder, tmp_path, monkeypatch):
    unbroken, resumed, ran = (
        Transformer(model=tiny_encoder, epochs=4),
        Transformer(model=tiny_encoder, epochs=4),
        [],
    )
    unbroken.learn(Training(X, Y))

    def after_epoch(self, network, epoch):
        ran.append(epoch)
        if len(ran) == 3:
            raise Killed

    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(Transformer, "after_epoch", after_epoch)
    with pytest.raises(Killed):
        resumed.learn(Training(X, Y, checkpoints=tmp_path))
    resumed.learn(Training(X, Y, checkpoints=tmp_path))
    assert ran == [1, 2, 3, 3, 4]
    np.testing.assert_array_equal(resumed.scores(X), unbroken.scores(X))


def test_each_token_is_served_once_with_little_padding():
    rng = np.random.default_rng(0)
    texts = [[rng.integers(1, 99, size) for size in rng.integers(3, 40, 1 + row % 2)] for row in range(300)]
    packing, served, cells = Packing(texts, CPU, 0, shared=True), [], 0
    for rows in (part for step in packing.steps(64, rng) for part in step):
        packed = packing.inputs(rows, torch.tensor(rows))
        served, cells = [*served, *rows], cells + packed.ids.numel()
        for place, row in enumerate(rows):
            windows = packed.window[packed.row == place].unique()
            assert [packed.ids[packed.window == n].tolist() for n in windows] == [*map(list, texts[row])]
    assert sorted(served) == list(range(300))
    assert cells < 1.1 * packing.lengths.sum()


@pytest.mark.parametrize("bias", [True, False])
def test_the_onednn_layer_has_the_gradients_of_a_plain_one(bias):
    layer, x = OneDNNLinear(5, 3, bias), torch.linspace(-1, 1, 40).view(2, 4, 5).requires_grad_()
    ours, plain = (
        torch.autograd.grad(forward(layer, x).square().sum(), [x, *layer.parameters()])
        for forward in (OneDNNLinear.forward, torch.nn.Linear.forward)
    )
    torch.testing.assert_close(ours, plain)


def test_a_rate_of_zero_freezes_the_encoder(tmp_path):
    folder = of_kind("bert", tmp_path)
    weights = Transformer(model=folder, epochs=1, learning_rate=0).fit(X[:40], Y[:40]).weights_
    for name, before in find(folder).network().state_dict().items():
        assert np.array_equal(weights[f"encoder.{name}"], before)
    assert weights["weights"].any()


def test_a_text_cut_inside_an_emoji_is_read(tmp_path):
    method = Transformer(model=of_kind("bert", tmp_path), epochs=1).fit(X[:40], Y[:40])
    assert np.array_equal(method.decision_function(["a \ud83d"]), method.decision_function(["a ?"]))
