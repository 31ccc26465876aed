import json
import shutil
import sys
from pathlib import Path

import pytest
from huggingface_hub import constants

from mlcbench.errors import InputError
from mlcbench.preprocess.encoders.pretrained import find
from tests.tiny_models import WIDTH, tiny_bert, tiny_dinov2


@pytest.fixture
def folder(tmp_path):
    return Path(tiny_bert(tmp_path / "bert@home", ["hello"]))


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """An empty cache of downloaded models, and no network."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    return tmp_path / "hub"


def edit(folder, **changes):
    (folder / "config.json").write_text(json.dumps(find(folder).settings() | changes))


def test_a_folder_gives_its_parts(folder, hub):
    model = find(folder)
    assert model.tokenizer().encode("Hello ab").tokens == ["[CLS]", "hello", "a", "##b", "[SEP]"]
    assert model.network().config.hidden_size == model.settings()["hidden_size"] == WIDTH


def test_a_folder_is_pinned_by_the_content_of_its_model(folder, tmp_path):
    model = find(folder)
    (folder / "README.md").write_text("notes")
    assert find(model.pinned) == model
    assert find(shutil.copytree(folder, tmp_path / "copy")).revision == model.revision
    tiny_bert(folder, ["hello"], seed=1)
    with pytest.raises(InputError, match="has changed"):
        find(model.pinned)


def test_a_downloaded_model_is_pinned_by_its_commit(folder, hub):
    commit, cached = "1234abcd" * 5, hub / "models--someone--tiny"
    shutil.copytree(folder, cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text(commit)
    assert find("someone/tiny").pinned == f"someone/tiny@{commit}"
    assert find(f"someone/tiny@{commit}") == find("someone/tiny")


@pytest.mark.parametrize("name", ["someone/absent", "./absent", "/absent/folder", ""])
def test_an_absent_model_is_named(name, hub):
    with pytest.raises(InputError, match=f"{name!r}: there is no such folder"):
        find(name)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match="needs the embeddings extra"):
        find("any")


def test_pickled_weights_are_refused(folder):
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"no model\.safetensors"):
        find(folder)


def test_code_that_comes_with_a_model_is_not_run(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    edit(folder, model_type="own", auto_map={"AutoConfig": "own.Config", "AutoModel": "own.Model"})
    with pytest.raises(InputError, match="code of its own"):
        find(folder).network()
    assert not (folder / "ran").exists()


def test_a_model_cannot_ask_for_a_kernel_from_the_hub(folder, hub):
    edit(folder, attn_implementation="someone/kernel", _attn_implementation_internal="someone/kernel")
    assert find(folder).network().config._attn_implementation == "sdpa"


def test_weights_that_are_absent_are_not_made_up(folder):
    edit(folder, num_hidden_layers=3)
    with pytest.raises(InputError, match="weights lack"):
        find(folder).network()


def test_a_tokenizer_that_is_absent_is_not_made_up(folder, tmp_path):
    (folder / "tokenizer.json").unlink()
    for model in folder, tiny_dinov2(tmp_path / "dino"):
        with pytest.raises(InputError, match="tokenizer"):
            find(model).tokenizer()
