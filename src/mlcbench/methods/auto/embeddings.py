"""Frozen sentence embeddings: the one part of `auto` that uses a pretrained model."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from mlcbench.errors import InputError

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer


def embed(texts: list[str], model: str) -> np.ndarray:
    """A vector of length 1 for each text. `model` is a name on the Hugging Face Hub, or a folder."""
    # Small batches need little padding and stay in the processor's cache.
    return _encoder(model).encode(texts, batch_size=8, normalize_embeddings=True, show_progress_bar=False)


@lru_cache(maxsize=1)
def _encoder(model: str) -> "SentenceTransformer":
    try:
        from sentence_transformers import SentenceTransformer
    except ModuleNotFoundError:
        raise InputError("embeddings need an extra package: pip install sentence-transformers") from None
    try:
        return SentenceTransformer(model, device="cpu", model_kwargs={"use_safetensors": True})
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the embedding model {model!r}: {error}") from None
