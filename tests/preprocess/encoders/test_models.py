"""Our vectors against those of Transformers' own networks, run on one row at a time."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from safetensors.torch import save_file
from scipy.stats import zscore

from mlcbench.data.images import Images
from mlcbench.errors import InputError
from mlcbench.preprocess.encoders import packed
from mlcbench.preprocess.encoders.image import ImageModel
from mlcbench.preprocess.encoders.pretrained import find
from mlcbench.preprocess.encoders.step import Encoder
from tests.tiny_models import SIZES, WIDTH, saved, tiny_bert, tiny_dinov2, with_parts

TEXTS = ["one text", "", "A Longer one " * 40, "two text", "été 🙂", "a b c d e f"]
SHAPES = [(56, 56), (90, 40), (30, 200), (56, 56), (1, 1), (3000, 2)]
MEAN, SPREAD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


@pytest.fixture(params=["float32", "without oneDNN", "fastest"])
def tolerance(request, monkeypatch):
    """Stands for three kinds of processor, and gives the error that each may have."""
    if request.param == "float32":
        monkeypatch.setattr(packed, "product_type", lambda: torch.float32)
    elif request.param == "without oneDNN":
        monkeypatch.setattr(packed, "HAS_ONEDNN", False)
    return 0.05 if request.param == "fastest" else 1e-4


@pytest.fixture
def exact(monkeypatch):
    monkeypatch.setattr(packed, "product_type", lambda: torch.float32)


def pictures():
    rng = np.random.default_rng(0)
    return [
        Image.fromarray(rng.integers(256, size=(5, 5, 3), dtype=np.uint8)).resize(size) for size in SHAPES
    ]


def hidden(folder, **inputs):
    with torch.no_grad():
        return transformers.AutoModel.from_pretrained(folder)(**inputs).last_hidden_state[0].numpy()


def tokens_of(folder, length=64, prompt=""):
    tokenizer = transformers.BertTokenizer.from_pretrained(folder)
    ids = [tokenizer(prompt + text, truncation=True, max_length=length).input_ids for text in TEXTS]
    return [hidden(folder, input_ids=torch.tensor([row])) for row in ids]


def encoded(folder, column=TEXTS):
    return Encoder("text" if isinstance(column, list) else "image", str(folder)).encode(column)


def test_bert_gives_the_mean_of_its_tokens(tmp_path, tolerance):
    expected = [tokens.mean(0) for tokens in tokens_of(tiny_bert(tmp_path))]
    assert np.allclose(encoded(tmp_path), expected, atol=tolerance)


@pytest.mark.parametrize("kind", ["Roberta", "MPNet", "DistilBert"])
def test_other_text_models(tmp_path, kind, exact):
    tiny_bert(tmp_path)
    sizes = {"vocab_size": 80, "max_position_embeddings": 40, "intermediate_size": 8}
    saved(tmp_path, getattr(transformers, f"{kind}Config")(**SIZES, **sizes, pad_token_id=1))
    if kind != "DistilBert":  # these take token 1 for padding, which is the unknown word here
        tokenizer = json.loads((tmp_path / "tokenizer.json").read_text())
        tokenizer["model"]["vocab"] |= {"[PAD]": 1, "[UNK]": 0}
        tokenizer["added_tokens"] = []
        (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    expected = [tokens.mean(0) for tokens in tokens_of(tmp_path, 40 if kind == "DistilBert" else 38)]
    assert np.allclose(encoded(tmp_path), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("settings", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda x: x[0]),
        ({"pooling_mode": ["lasttoken", "max"]}, lambda x: np.append(x[-1], x.max(0))),
        ({"pooling_mode": "weightedmean"}, lambda x: np.average(x, 0, np.arange(len(x)) + 1)),
        ({"pooling_mode_mean_sqrt_len_tokens": True}, lambda x: x.mean(0) * len(x) ** 0.5),
    ],
)
def test_a_sentence_model_sets_the_pooling_and_length(tmp_path, settings, pool, exact):
    tiny_bert(tmp_path)
    with_parts(tmp_path, "Transformer", Pooling=settings)
    (tmp_path / "sentence_bert_config.json").write_text('{"max_seq_length": 9}')
    assert np.allclose(encoded(tmp_path), [*map(pool, tokens_of(tmp_path, 9))], atol=1e-4)


def test_a_sentence_model_sets_the_prompt_and_last_layers(tmp_path, exact):
    tiny_bert(tmp_path)
    dense = {"activation_function": "torch.nn.modules.activation.Tanh"}
    with_parts(tmp_path, "Transformer", Pooling={"include_prompt": False}, Dense=dense, Normalize={})
    save_file({"linear.weight": (weight := torch.eye(WIDTH)[:5] * 2)}, tmp_path / "2_Dense/model.safetensors")
    prompts = {"prompts": {"query": "q "}, "default_prompt_name": "query"}
    (tmp_path / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    expected = np.tanh([weight.numpy() @ tokens[2:].mean(0) for tokens in tokens_of(tmp_path, prompt="q ")])
    assert np.allclose(encoded(tmp_path), expected / np.linalg.norm(expected, axis=1)[:, None], atol=1e-4)


def test_a_part_with_code_of_its_own_is_refused(tmp_path):
    tiny_bert(tmp_path)
    (tmp_path / "modules.json").write_text('[{"type": "own.Transformer", "path": ""}]')
    with pytest.raises(InputError, match="code of its own"):
        encoded(tmp_path)


@pytest.mark.parametrize("swiglu", [False, True])  # with it, the network is that of Transformers
def test_dinov2_sees_the_whole_picture_in_its_own_shape(tmp_path, tolerance, swiglu):
    folder, expected = tiny_dinov2(tmp_path, use_swiglu_ffn=swiglu, num_hidden_layers=6), []
    network = transformers.AutoModel.from_pretrained(folder).requires_grad_(False)
    for picture, patches in zip(pictures(), [(4, 4), (5, 3), (2, 8), (4, 4), (4, 4), (16, 1)], strict=True):
        pixels = np.array(picture.resize([14 * count for count in patches], reducing_gap=3)) / 255
        pixels = torch.tensor((pixels - MEAN) / SPREAD).permute(2, 0, 1)[None].float()
        output = network(pixels, output_hidden_states=True)
        classes = [zscore(layer[0, 0].numpy()) for layer in output.hidden_states[3:]]
        x = output.last_hidden_state[0, 1:].numpy()
        expected.append(np.concatenate([*classes, x.mean(0), x.max(0)]))
    assert np.allclose(encoded(folder, Images.of(pictures())), expected, atol=tolerance)


def test_a_convolutional_network_is_pooled_over_its_positions(tmp_path):
    saved(tmp_path, transformers.ResNetConfig(embedding_size=4, hidden_sizes=[6], depths=[1]))
    images = Images.of(pictures())
    pixels = ImageModel(find(tmp_path), torch.device("cpu")).pixels(images, 1)
    positions = hidden(tmp_path, pixel_values=pixels.permute(2, 0, 1)[None]).reshape(6, -1)
    assert np.allclose(encoded(tmp_path, images)[1], [*positions.mean(1), *positions.max(1)], atol=1e-4)


@pytest.mark.parametrize("score", [0, 1, 85, 500])
def test_attention_is_right_for_scores_of_any_size(score):
    queries, keys, values = torch.tensor([[1.0]]), score * torch.arange(3.0)[:, None], torch.eye(3) * 100
    packed.attend(queries, keys, values, out := torch.empty(1, 3))
    assert torch.allclose(out, 100 * keys[:, 0].softmax(0))


def test_a_row_does_not_depend_on_its_batch(tmp_path):
    for folder, column in (
        (tiny_bert(tmp_path / "a"), TEXTS),
        (tiny_dinov2(tmp_path / "b"), Images.of(pictures())),
    ):
        alone = [encoded(folder, column[row : row + 1])[0] for row in range(len(column))]
        assert np.allclose(encoded(folder, column), alone, atol=2e-3)


def test_a_model_for_the_other_form_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a model for images"):
        encoded(tiny_bert(tmp_path / "a"), Images.of(pictures()))
    with pytest.raises(InputError, match="cannot load"):
        encoded(tiny_dinov2(tmp_path / "b"))


@pytest.mark.parametrize("file", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_damaged_file_is_a_mistake_in_the_input(tmp_path, file):
    path = Path(tiny_bert(tmp_path), file)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match="cannot load the model"):
        encoded(tmp_path)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_gives_the_same_vectors(tmp_path, exact):
    for encoder, column in (
        (Encoder("text", tiny_bert(tmp_path / "a")), TEXTS),
        (Encoder("image", tiny_dinov2(tmp_path / "b")), Images.of(pictures())),
    ):
        assert np.allclose(encoder.encode(column, "cuda"), encoder.encode(column), atol=1e-2)
