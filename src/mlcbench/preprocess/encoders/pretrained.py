"""Finding a pretrained model by its name or folder, and loading its parts.

Weights come only from safetensors files, and no code that comes with a model is ever run. The planner
uses this module, and importing Transformers takes seconds, so libraries are imported where they are needed.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mlcbench.cache.fingerprints import digest
from mlcbench.errors import InputError, missing_extra
from mlcbench.paths import sha256_of

if TYPE_CHECKING:
    from tokenizers import Tokenizer
    from transformers import PreTrainedModel

# The files that make a model, also in the folders of a sentence-transformers model's parts.
NAMES = (
    "config.json",
    "model*.safetensors",
    "model.safetensors.index.json",
    "preprocessor_config.json",
    "modules.json",
    "sentence_*_config.json",
    "config_sentence_transformers.json",
    "tokenizer*.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.*",
    "merges.txt",
    "*.model",
)
FILES = [f"{folder}{name}" for folder in ("", "[0-9]*_*/") for name in NAMES]
HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


@dataclass(frozen=True)
class Pretrained:
    """A model's files on this machine.

    name: its name on the Hugging Face Hub, or its folder's absolute path.
    revision: its commit on the Hub, or a hash of the folder's files.
    """

    name: str
    revision: str
    folder: Path

    @property
    def pinned(self) -> str:
        """`name@revision`, by which `find` gives just these files again or fails."""
        return f"{self.name}@{self.revision}"

    def settings(self, file: str = "config.json") -> Any:
        """The content of one of its JSON files; an empty mapping if it has no such file."""
        with self.loading():
            return json.loads(path.read_bytes()) if (path := self.folder / file).exists() else {}

    def tokenizer(self) -> "Tokenizer":
        """Its tokenizer, which adds the special tokens but neither pads nor truncates."""
        from tokenizers import Tokenizer

        with self.loading():
            if (file := self.folder / "tokenizer.json").exists():
                tokenizer = Tokenizer.from_file(str(file))
            else:
                from transformers import AutoTokenizer

                loaded = AutoTokenizer.from_pretrained(self.folder, trust_remote_code=False)
                if len(loaded) <= len(loaded.all_special_ids):  # Transformers made up an empty one
                    raise ValueError("it has no tokenizer")
                tokenizer = loaded.backend_tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    def network(self) -> "PreTrainedModel":
        """Its network without any head, in float32 on the CPU, with dropout off."""
        with self.loading():
            import torch
            from transformers import MODEL_FOR_TEXT_ENCODING_MAPPING, MODEL_MAPPING, AutoConfig, logging

            logging.set_verbosity_error()
            logging.disable_progress_bar()
            config = AutoConfig.from_pretrained(self.folder, trust_remote_code=False)
            # By these two keys, a configuration could ask for compiled code from the Hub.
            config._attn_implementation = config._experts_implementation = None
            if getattr(config, "quantization_config", None):
                raise ValueError("it is quantised; use the model that it was made from")
            kind: Any = MODEL_FOR_TEXT_ENCODING_MAPPING.get(type(config), None) or MODEL_MAPPING[type(config)]
            network, report = kind.from_pretrained(
                self.folder,
                config=config,
                dtype=torch.float32,
                use_safetensors=True,
                output_loading_info=True,
            )
            if absent := sorted(key for key in report["missing_keys"] if "pooler" not in key):
                raise ValueError(f"its weights lack {absent[0]}")
        return network

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Turn whatever the libraries raise about damaged or unsuitable files into an InputError."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            cause = "it needs code of its own, which is never run" if "remote_code" in str(error) else error
            raise InputError(f"cannot load the model {self.name!r}: {cause}") from None


def find(model: str | os.PathLike[str]) -> Pretrained:
    """The model in this folder, or else of this name on the Hub, which is downloaded if need be.

    `name@revision` asks for one revision. Raises InputError if the model cannot be had.
    """
    if not find_spec("transformers"):
        raise missing_extra("a pretrained model", "embeddings")
    name, revision = name_and_revision(model)
    found = _in_folder(Path(name).absolute(), revision) if os.path.isdir(name) else _on_hub(name, revision)
    if not any(path.suffix == ".safetensors" for path in _files_in(found.folder)):
        raise InputError(
            f"cannot load the model {name!r}: it has no model.safetensors. Weights in other formats, such as "
            "pytorch_model.bin, can run code and are never read"
        )
    return found


def name_and_revision(model: str | os.PathLike[str]) -> tuple[str, str | None]:
    """The two parts of `name@revision`. A folder's own name may hold an `@`."""
    model = os.path.expanduser(model)
    name, at, revision = model.rpartition("@")
    return (name, revision) if at and "/" not in revision and not os.path.isdir(model) else (model, None)


def needs_download(model: str) -> bool:
    """Whether `find` would have to fetch this model from the Hub."""
    name, revision = name_and_revision(model)
    if os.path.isdir(name) or not HUB_NAME.fullmatch(name) or not find_spec("transformers"):
        return False
    from huggingface_hub import try_to_load_from_cache

    return not isinstance(try_to_load_from_cache(name, "config.json", revision=revision), str)


def _in_folder(folder: Path, revision: str | None) -> Pretrained:
    found = digest(repr([(str(path.relative_to(folder)), sha256_of(path)) for path in _files_in(folder)]))
    if revision not in (None, found):
        raise InputError(f"the model in {folder} has changed: its revision is {found}, and not {revision}")
    return Pretrained(str(folder), found, folder)


@cache
def _on_hub(name: str, revision: str | None) -> Pretrained:
    if not HUB_NAME.fullmatch(name):
        raise InputError(f"cannot load the model {name!r}: there is no such folder")
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    try:
        with disable_progress_bars():
            folder = Path(snapshot_download(name, revision=revision, allow_patterns=FILES))
    except Exception as error:
        if "/" not in name:  # sentence-transformers lets its own models go by their short names
            with suppress(InputError):
                return _on_hub(f"sentence-transformers/{name}", revision)
        raise InputError(
            f"cannot load the model {name!r}: there is no such folder, and the Hugging Face Hub did not "
            f"give it ({str(error).strip().splitlines()[0]})"
        ) from None
    return Pretrained(name, folder.name, folder)


def _files_in(folder: Path) -> list[Path]:
    return sorted({path for pattern in FILES for path in folder.glob(pattern) if path.is_file()})
