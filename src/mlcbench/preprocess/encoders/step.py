"""The step from texts or images to a pretrained model's vectors. It loads PyTorch only to encode new rows."""

from collections.abc import Callable
from functools import lru_cache
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import TypeAlias

import numpy as np

from mlcbench.data.features import take_rows
from mlcbench.data.images import Images
from mlcbench.data.store import RowFile
from mlcbench.errors import InputError
from mlcbench.preprocess.encoders.pretrained import find, name_and_revision
from mlcbench.preprocess.steps import Step
from mlcbench.registry import import_target

Encodable: TypeAlias = list[str] | Images
Vectors: TypeAlias = dict[str, np.ndarray]  # by the digests of their rows

MODELS = {"text": "preprocess.encoders.text:TextModel", "image": "preprocess.encoders.image:ImageModel"}
REMEMBERED_CELLS = (
    2**26
)  # so that `predict` after `predict_proba`, or a loop over folds, encodes nothing again
ROWS_AT_ONCE = 4096

# The files of `use_stored`, by form and revision.
_files: dict[tuple[str, str | None], list[Path]] = {}


class Encoder(Step[Encodable, np.ndarray]):
    """Gives each row the vector of `model`, a name or folder, whose revision is pinned from now on."""

    gives, fitted = "table", False

    form: str  # text or image
    model: str

    def __init__(self, form: str, model: str) -> None:
        is_stored = (form, name_and_revision(model)[1]) in _files
        self.form, self.model = form, model if is_stored else find(model).pinned

    def transform(self, column: Encodable, /) -> np.ndarray:
        key, digests = (self.form, name_and_revision(self.model)[1]), digests_of(column)
        stored, recent = _stored(*_files.get(key, ())), _recent(*key)
        if not digests:
            width = len(next(iter(stored.values()))) if stored else self.encode(column).shape[1]
            return np.zeros((0, width), np.float32)
        found = {digest: stored.get(digest, recent.get(digest)) for digest in digests}
        new = [*{digest: row for row, digest in enumerate(digests) if found[digest] is None}.values()]
        for start in range(0, len(new), ROWS_AT_ONCE):
            rows = new[start : start + ROWS_AT_ONCE]
            vectors = self.encode(take_rows(column, np.array(rows)))
            found.update(encoded := dict(zip((digests[row] for row in rows), vectors, strict=True)))
            recent.update(encoded)
            for oldest in [*islice(recent, max(0, len(recent) - REMEMBERED_CELLS // vectors.shape[1]))]:
                del recent[oldest]
        return np.array([found[digest] for digest in digests])

    def encode(self, column: Encodable, device: str = "cpu") -> np.ndarray:
        """Run the model on every row."""
        return _loaded(self.form, self.model, device)(column)


def digests_of(column: Encodable) -> list[str]:
    """A hash of each row's content."""
    if isinstance(column, Images):
        return column.digests
    return [sha256(text.encode(errors="replace")).hexdigest() for text in column]


def read_vectors(file: Path) -> Vectors:
    """The vectors in a file that `store.encode_once` wrote."""
    return {
        key: row for it in RowFile(file).batches() for key, row in zip(it["digest"], it["X"], strict=True)
    }


def use_stored(file: Path) -> None:
    """Let this process's encoders take rows from a file of `store.encode_once`."""
    notes = RowFile(file).notes
    files = _files.setdefault((notes["form"], notes["revision"]), [])
    files += {file.absolute()} - {*files}


@lru_cache(maxsize=len(MODELS))
def _stored(*files: Path) -> Vectors:
    return {digest: row for file in files for digest, row in read_vectors(file).items()}


@lru_cache(maxsize=len(MODELS))
def _recent(form: str, revision: str) -> Vectors:
    return {}


@lru_cache(maxsize=len(MODELS))
def _loaded(form: str, pinned: str, device: str) -> Callable[[Encodable], np.ndarray]:
    import torch

    model = find(pinned)
    with model.loading(), torch.no_grad():
        loaded = import_target(f"mlcbench.{MODELS[form]}")(model, torch.device(device))

    def encode(column: Encodable) -> np.ndarray:
        with torch.no_grad():
            vectors = loaded.vectors(column)
        if not np.isfinite(vectors).all():
            raise InputError(f"the model {model.name!r} gives numbers that are not finite")
        return vectors

    return encode
