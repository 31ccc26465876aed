import io

import numpy as np
import pytest
from PIL import Image
from scipy import sparse

import mlcbench
from mlcbench.data.features import Views
from mlcbench.data.images import Images
from mlcbench.errors import Declined, InputError
from mlcbench.preprocess.encoders import step
from mlcbench.preprocess.encoders.step import Encoder, read_vectors
from mlcbench.preprocess.encoders.store import FILE_ROWS, encode_once
from tests.tiny_models import WIDTH, tiny_dinov2, word_table

ROWS, TRAINED = 80, 60
RNG = np.random.default_rng(0)
Y = RNG.random((ROWS, 3)) < 0.5
WORDS = [f"w{row}" for row in range(ROWS)]  # each occurs once, so only the model knows what it means
NUMBERS = RNG.normal(size=(ROWS, 2))
QUICK = {"auto": {"trees": 10, "rounds": 4}}


@pytest.fixture(scope="module")
def images():
    """Each label lights one colour."""
    noise = np.random.default_rng(0).integers(40, size=(ROWS, 8, 8, 3))
    return Images.of(map(Image.fromarray, (noise + 200 * Y[:, None, None]).astype(np.uint8)))


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    folder, vectors = tmp_path_factory.mktemp("models"), np.hstack([Y, ~Y]) + RNG.normal(0, 0.1, (ROWS, 6))
    return {"text": word_table(folder / "text", WORDS, vectors), "image": tiny_dinov2(folder / "image")}


@pytest.fixture
def counted(monkeypatch):
    """The number of rows in each call of a model."""
    counts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda *call: counts.append(len(call[1])) or encode(*call))
    step._recent.cache_clear()
    return counts


@pytest.mark.parametrize("name", ["binary_relevance", "auto"])
@pytest.mark.parametrize("columns", ["image", "text", "image table", "text table", "image text table"])
def test_a_method_learns_from_vectors_and_is_saved_with_its_models(name, columns, images, encoders, tmp_path):
    named = {key: {"image": images, "text": WORDS, "table": NUMBERS}[key] for key in columns.split()}
    X = Views(named) if len(named) > 1 else named[columns]
    method = mlcbench.make_method(name, encoders=encoders, **QUICK.get(name, {})).fit(
        X[:TRAINED], Y[:TRAINED]
    )
    assert (method.predict(X[TRAINED:]) == Y[TRAINED:]).mean() > 0.9
    assert "text" in named or method.predict(X[:0]).shape == (0, 3)
    mlcbench.save_model(method, tmp_path / "model")
    step._recent.cache_clear()
    again = mlcbench.load_model(tmp_path / "model").method
    assert np.allclose(again.decision_function(X[TRAINED:]), method.decision_function(X[TRAINED:]), atol=0.02)


def test_text_stays_tfidf_unless_asked_and_images_do_not_drown_it(images, encoders):
    X = Views({"image": images, "text": ["red fox", "blue fox"] * (ROWS // 2)})
    method = mlcbench.make_method("binary_relevance", encoders={"image": encoders["image"]}).fit(X, Y)
    assert sparse.issparse(prepared := method.transformed(X))
    assert np.allclose(prepared[:, : 4 * WIDTH].power(2).sum(axis=1), 1, atol=1e-4)
    assert np.allclose(prepared[:, 4 * WIDTH :].power(2).sum(axis=1), 1, atol=1e-4)


def test_images_and_text_can_be_two_views(images, encoders):
    X = Views({"image": images, "text": WORDS}, paired=True)
    scores = mlcbench.make_method("unimodal_logistic", encoders=encoders).fit(X, Y).decision_function(X)
    assert all(((scores[view] > 0.5) == Y).mean() > 0.9 for view in ("image", "text"))


def test_a_method_that_cannot_use_images_loads_no_model(images):
    assert mlcbench.make_method("prior").fit(images, Y).predict(images).shape == Y.shape
    for name in "xml_cnn", "cca":
        with pytest.raises(Declined, match="this is images"):
            mlcbench.make_method(name, encoders={"image": "./absent"}).fit(images, Y)


@pytest.mark.parametrize(
    ("name", "setting", "message"),
    [
        ("forest", {"images": "a"}, "did you mean 'image'"),
        ("forest", {"text": 3}, "must be text"),
        ("forest", "a", "must be a mapping"),
        ("xml_cnn", {"text": "a"}, "does not apply"),
    ],
)
def test_mistakes_in_the_setting(name, setting, message):
    with pytest.raises(InputError, match=message):
        mlcbench.make_method(name, encoders=setting).fit(WORDS, Y)


@pytest.mark.parametrize("name", ["binary_relevance", "auto"])
def test_a_saved_model_refuses_another_revision(name, tmp_path):
    folder = word_table(tmp_path / "words", WORDS, Y)
    method = mlcbench.make_method(name, encoders={"text": folder}, **QUICK.get(name, {})).fit(WORDS, Y)
    mlcbench.save_model(method, tmp_path / "model")
    word_table(tmp_path / "words", WORDS, ~Y)
    step._recent.cache_clear()
    step._loaded.cache_clear()
    with pytest.raises(InputError, match="has changed"):
        mlcbench.load_model(tmp_path / "model").method.predict(WORDS)


def test_an_auto_that_holds_only_the_name_of_its_embeddings_still_predicts(encoders):
    method = mlcbench.make_method("auto", embeddings=encoders["text"], time_budget=1e6, **QUICK["auto"])
    scores = method.fit(WORDS, Y).decision_function(WORDS)
    del method.encoder_, method.encoders, method.preparation_.encoders
    assert np.array_equal(method.decision_function(WORDS), scores)


def test_a_process_encodes_a_row_once(encoders, counted):
    first = Encoder("text", encoders["text"]).transform(["w1", "w2", "w1", ""])
    second = Encoder("text", encoders["text"]).transform(["w3", "w2"])
    assert counted == [3, 1]
    assert np.array_equal(first[[0, 1]], [first[2], second[1]]) and not first[3].any()


def test_the_store_resumes_and_mends_itself(encoders, images, tmp_path, monkeypatch):
    monkeypatch.setitem(FILE_ROWS, "image", 10)
    encoder, store, target = Encoder("image", encoders["image"]), tmp_path / "store", tmp_path / "all.parquet"
    lost = Images(images.digests, {**images.files, images.digests[35]: str(tmp_path / "lost.png")})
    with pytest.raises(InputError, match="no such file"):
        encode_once(encoder, [lost], store, target, "cpu")
    assert encode_once(encoder, [images], store, target, "cpu") == ROWS - 30
    whole = target.read_bytes()
    assert encode_once(encoder, [images[::-2]], store, target, "cpu") == 0

    cut, changed, *_ = store.iterdir()
    cut.write_bytes(cut.read_bytes()[:50])
    with changed.open("r+b") as file:
        file.seek(-2000, io.SEEK_END)
        file.write(b"\1\2\3\4")
    assert encode_once(encoder, [images], store, target, "cpu") == 20
    assert target.read_bytes() == whole
    assert np.allclose([*read_vectors(target).values()], encoder.encode(images), atol=2e-3)
