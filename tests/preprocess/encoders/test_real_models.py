"""The default models, downloaded by name, on a few rows."""

import re

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from sklearn.datasets import load_sample_images

import mlcbench
from mlcbench.data.images import Images
from mlcbench.preprocess.encoders.pretrained import find
from mlcbench.preprocess.encoders.step import Encoder

pytestmark = pytest.mark.pretrained

MINILM, DINOV2 = "sentence-transformers/all-MiniLM-L6-v2", "facebook/dinov2-small"


def test_minilm_gives_the_vectors_that_it_declares():
    texts = ["My card was stolen.", "Someone took my wallet", "Ünïcode, and 雨", "rain and wind " * 200, ""]
    encoder = Encoder("text", MINILM)
    assert re.fullmatch(f"{MINILM}@[0-9a-f]{{40}}", encoder.model)
    vectors = encoder.encode(texts)
    tokenizer, network = (
        kind.from_pretrained(MINILM) for kind in (transformers.AutoTokenizer, transformers.AutoModel)
    )
    for text, vector in zip(texts, vectors, strict=True):
        with torch.no_grad():
            mean = network(**tokenizer(text, truncation=True, max_length=256, return_tensors="pt"))[0][
                0
            ].mean(0)
        assert np.linalg.norm(vector - (mean / mean.norm()).numpy()) < 0.03
        assert np.allclose(vector, encoder.encode([text])[0], atol=1e-3)


def test_images_need_no_settings_and_the_model_is_saved_with_its_revision(tmp_path):
    temple, flower = map(Image.fromarray, load_sample_images().images)
    crops = [photo.crop((130 + x, 70, 370 + x, 310)) for x in (0, 20, 40, 60) for photo in (temple, flower)]
    Y = np.tile(np.eye(2, dtype=int), (4, 1))
    mlcbench.save_model(mlcbench.make_method("binary_relevance").fit(crops, Y), tmp_path / "model")
    method = mlcbench.load_model(tmp_path / "model").method
    assert method.predict([temple, flower]).tolist() == [[1, 0], [0, 1]]

    encoder = method.preparation_.steps_[""][0]
    assert re.fullmatch(f"{DINOV2}@[0-9a-f]{{40}}", encoder.model)
    processor = transformers.BitImageProcessorPil.from_pretrained(DINOV2, size={"shortest_edge": 224})
    with torch.no_grad():
        patches = transformers.AutoModel.from_pretrained(DINOV2)(**processor(crops[0], return_tensors="pt"))[
            0
        ][0, 1:]
    expected = torch.cat([patches.mean(0), patches.amax(0)]).numpy()
    vector = encoder.encode(Images.of(crops[:1]))[0, -len(expected) :]
    assert np.linalg.norm(vector - expected) < 0.05 * np.linalg.norm(expected)


def test_minilm_is_fine_tuned_on_a_few_rows_and_knows_their_synonyms(tmp_path):
    things = ["dog", "cat", "horse", "sheep"], ["car", "bus", "train", "truck"]
    texts = [f"{start} {word}" for start in ("I saw a", "There is the") for kind in things for word in kind]
    Y = np.tile(np.repeat(np.eye(2, dtype=int), 4, axis=0), (2, 1))
    fitted = mlcbench.make_method("transformer", model=MINILM, epochs=5, validation_share=0).fit(texts, Y)
    mlcbench.save_model(fitted, tmp_path / "model")
    method = mlcbench.load_model(tmp_path / "model").method
    assert method.predict(["Look, a goat", "Look, a van"]).tolist() == [[1, 0], [0, 1]]
    assert re.fullmatch(f"{MINILM}@[0-9a-f]{{40}}", method.pinned_)


def test_a_sentence_transformers_model_is_found_by_its_short_name():
    assert find("all-MiniLM-L6-v2").name == "sentence-transformers/all-MiniLM-L6-v2"
