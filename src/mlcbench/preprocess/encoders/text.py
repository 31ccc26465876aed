"""Texts to vectors, with the length, pooling and last layers that a sentence-transformers model declares."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from mlcbench.preprocess.encoders.networks import TOKENS_AT_ONCE, Network, text_network
from mlcbench.preprocess.encoders.packed import first_position
from mlcbench.preprocess.encoders.pretrained import Pretrained

USUAL_LENGTH = 512  # tokens, for a model that states no limit
NO_LIMIT = 10**9  # tokenizers without a limit state a larger number
# Each way to pool a text's tokens x width matrix, with the end of its key in older settings.
POOLINGS: dict[str, tuple[str, Callable[[Tensor], Tensor]]] = {
    "cls": ("cls_token", lambda x: x[0]),
    "max": ("max_tokens", lambda x: x.amax(0)),
    "mean": ("mean_tokens", lambda x: x.sum(0) / len(x)),
    "mean_sqrt_len_tokens": ("mean_sqrt_len_tokens", lambda x: x.sum(0) / len(x) ** 0.5),
    "weightedmean": ("weightedmean_tokens", lambda x: x.flip(0).cumsum(0).sum(0) / sum(range(len(x) + 1))),
    "lasttoken": ("lasttoken", lambda x: x[-1]),
}
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "Identity": torch.clone,
    "Tanh": torch.tanh,
    "ReLU": torch.relu,
    "GELU": functional.gelu,
}


class TextModel:
    """A model that declares nothing gives the mean of its tokens' vectors."""

    def __init__(self, model: Pretrained, device: torch.device) -> None:
        (first, body), *later = _parts(model)
        own, shared = (
            body.settings("sentence_bert_config.json"),
            model.settings("config_sentence_transformers.json"),
        )
        self.prompt = shared.get("prompts", {}).get(shared.get("default_prompt_name"), "")
        self.tokenizer, self.lowers, self.device = body.tokenizer(), own.get("do_lower_case"), device
        self.is_static = first == "StaticEmbedding"
        if self.is_static:
            words = load_file(body.folder / "model.safetensors")
            table = words["embedding.weight" if "embedding.weight" in words else "embeddings"]
            self.network: Network = lambda rows: [table[row].float() for row in rows]
        elif first == "Transformer":
            self.network = text_network(body, device)
            self.tokenizer.enable_truncation(_length(body, own.get("max_seq_length")))
        else:
            raise ValueError(f"its first part, {first}, is not supported")
        self.modes, self.skipped = ["mean"], 0
        self.last_layers: list[Callable[[Tensor], Tensor]] = []
        for kind, part in later:
            self._add(kind, part)
        self.width = len(self._pooled(self.network([torch.zeros(self.skipped + 1, dtype=torch.long)])[0]))

    def vectors(self, texts: list[str]) -> np.ndarray:
        """A float32 row for each text."""
        rows = [torch.tensor(self._ids(self.prompt + text)) for text in texts]
        vectors = torch.zeros(len(rows), self.width)
        for batch in _batches([*map(len, rows)], TOKENS_AT_ONCE[self.device.type]):
            vectors[batch] = torch.stack([*map(self._pooled, self.network([rows[row] for row in batch]))])
        for layer in self.last_layers:
            vectors = layer(vectors)
        return vectors.numpy()

    def _ids(self, text: str) -> list[int]:
        text = (text.lower() if self.lowers else text).encode(errors="replace").decode()
        return self.tokenizer.encode(text, add_special_tokens=not self.is_static).ids

    def _pooled(self, tokens: Tensor) -> Tensor:
        return torch.cat([POOLINGS[mode][1](tokens[self.skipped :]) for mode in self.modes])

    def _add(self, kind: str, part: Pretrained) -> None:
        settings = part.settings()
        activation = ACTIVATIONS.get(settings.get("activation_function", "Tanh").rpartition(".")[2])
        if kind == "Pooling":
            older = [mode for mode, (key, _) in POOLINGS.items() if settings.get(f"pooling_mode_{key}")]
            modes = settings.get("pooling_mode") or older or self.modes
            self.modes = [modes] if isinstance(modes, str) else modes
            if self.prompt and not settings.get("include_prompt", True):
                self.skipped = len(self._ids(self.prompt)) - 1  # less the token that ends a text
        elif kind == "Normalize":
            self.last_layers.append(functional.normalize)
        elif kind == "Dense" and activation and not settings.get("use_residual"):
            weights = {name: it.float() for name, it in load_file(part.folder / "model.safetensors").items()}
            affine = weights["linear.weight"], weights.get("linear.bias")
            self.last_layers += [lambda x: functional.linear(x, *affine), activation]
        elif kind != "Dropout":
            raise ValueError(f"its part {kind} is not supported")


def _parts(model: Pretrained) -> Iterator[tuple[str, Pretrained]]:
    """The kind and the files of each part that the model lists."""
    for part in model.settings("modules.json") or [{"type": "sentence_transformers.Transformer", "path": ""}]:
        if not part["type"].startswith("sentence_transformers."):
            raise ValueError(f"it needs code of its own, {part['type']}, which is never run")
        yield part["type"].rpartition(".")[2], replace(model, folder=model.folder / part["path"])


def _length(model: Pretrained, declared: int | None) -> int:
    """The most tokens of a text that the model reads."""
    config = model.settings()
    config = config.get("text_config", config)
    asked = declared or model.settings("tokenizer_config.json").get("model_max_length") or NO_LIMIT
    length = min(asked, config.get("max_position_embeddings", NO_LIMIT) - first_position(config))
    return int(length) if 0 < length < NO_LIMIT else USUAL_LENGTH


def _batches(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """The rows that have any token, those of like length together, in batches of at most so many tokens."""
    batch: list[int] = []
    for row in sorted(np.flatnonzero(lengths).tolist(), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[row] > tokens:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
