"""BERT's and DINOv2's forward pass on a CPU, straight from their weights.

The tokens of several rows lie end to end in one matrix, so no padding is computed and no row sees another.
Products run in bfloat16 where the processor has it; the sums between layers stay in float32.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, groupby
from math import isqrt
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from mlcbench.preprocess.encoders.pretrained import Pretrained

# oneDNN compiles a kernel for each shape, so a batch of text is padded to a multiple of this.
TOKEN_STEP = 32
SCORES_AT_ONCE = 2**19  # of attention, which then stay in the processor's cache
LARGEST_SUM = 1e30  # of attention's weights; float32 and bfloat16 both end near 1e38
HAS_ONEDNN = torch.backends.mkldnn.is_available() and "AVX" in torch.backends.cpu.get_cpu_capability()


class ImageTokens(NamedTuple):
    """What a network makes of one image."""

    classes: Tensor  # the class token after each layer; no rows if it has none
    patches: Tensor  # the other tokens, or a convolutional network's positions, at the end


class Naming(NamedTuple):
    """What a family of models calls the parts of a layer."""

    attention: str
    attention_norm: str
    up: str
    down: str
    output_norm: str


BERT = Naming(
    "attention.self", "attention.output.LayerNorm", "intermediate.dense", "output.dense", "output.LayerNorm"
)
DINOV2 = Naming("attention.attention", "norm1", "mlp.fc1", "mlp.fc2", "norm2")


def product_type() -> torch.dtype:
    """The fastest type on this processor that is accurate enough."""
    return torch.bfloat16 if HAS_ONEDNN and torch.cpu._is_avx512_bf16_supported() else torch.float32


class Weights:
    """A model's tensors by name, without the prefix that a model with a head gives them."""

    def __init__(self, model: Pretrained) -> None:
        self.config: Mapping[str, Any] = model.settings()
        prefix = f"{self.config['model_type'].removeprefix('xlm-')}."
        tensors = load_file(model.folder / "model.safetensors")
        self.tensors = {name.removeprefix(prefix): tensor for name, tensor in tensors.items()}

    def __getitem__(self, name: str) -> Tensor:
        return self.tensors[name].float()

    def affine(self, name: str, gain: Tensor | float = 1.0) -> tuple[Tensor, Tensor]:
        """The weight and bias of a linear part whose outputs are then multiplied by `gain`."""
        return (self[f"{name}.weight"].T * gain).T, self[f"{name}.bias"] * gain


class Norm:
    """Layer normalisation."""

    def __init__(self, weights: Weights, name: str) -> None:
        self.weight, self.bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        self.epsilon = weights.config["layer_norm_eps"]

    def __call__(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, self.weight.shape, self.weight, self.bias, self.epsilon)


class Linear:
    """xWᵀ + b, with W laid out once for oneDNN, which on some processors is twice as fast as MKL."""

    def __init__(self, weight: Tensor, bias: Tensor, dtype: torch.dtype, gelu: bool = False) -> None:
        self.weight, self.bias, self.gelu = weight.to(dtype).contiguous(), bias.to(dtype), gelu
        if HAS_ONEDNN:
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, 1024)

    def __call__(self, x: Tensor) -> Tensor:
        x = x.to(self.bias.dtype)
        if HAS_ONEDNN:
            after, variant = ("gelu", "none") if self.gelu else ("none", "")
            return torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, after, [], variant)
        y = functional.linear(x, self.weight, self.bias)
        return functional.gelu(y) if self.gelu else y


def attend(queries: Tensor, keys: Tensor, values: Tensor, out: Tensor) -> None:
    """Write softmax(QKᵀ)V to `out`. The keys are overwritten.

    Where exp(QKᵀ) stays in range, its sums can divide the smaller product with V. For texts in bfloat16 that
    takes 0.5 to 0.7 of the time with softmax, and PyTorch's fused attention is slower than either.
    """
    # Softmax ignores what all keys share. Without it the scores are small, and rounding harms half as much.
    keys -= keys.mean(-2, keepdim=True)
    weights = (queries @ keys.mT).exp_()
    sums = weights.sum(-1, keepdim=True)
    least, most = map(float, sums.aminmax())
    if least > 1 / LARGEST_SUM and most < LARGEST_SUM:
        torch.div(weights @ values, sums, out=out)
    else:
        out.copy_((queries @ keys.mT).softmax(-1) @ values)


class Layer:
    """Self-attention, then a two-layer perceptron. DINOv2 normalises before each, and BERT after."""

    def __init__(self, weights: Weights, number: int, naming: Naming) -> None:
        at, dtype = f"encoder.layer.{number}.", product_type()
        self.dtype = dtype
        self.heads, self.norm_first = weights.config["num_attention_heads"], naming is DINOV2
        query_gain = (weights.config["hidden_size"] / self.heads) ** -0.5
        parts = [
            weights.affine(f"{at}{naming.attention}.{part}", gain)
            for part, gain in (("query", query_gain), ("key", 1), ("value", 1))
        ]
        gains = [weights[f"{at}layer_scale{half}.lambda1"] if self.norm_first else 1.0 for half in (1, 2)]
        self.qkv = Linear(torch.cat([w for w, _ in parts]), torch.cat([b for _, b in parts]), dtype)
        self.mix = Linear(*weights.affine(f"{at}attention.output.dense", gains[0]), dtype)
        self.up = Linear(*weights.affine(at + naming.up), dtype, gelu=True)
        self.down = Linear(*weights.affine(at + naming.down, gains[1]), dtype)
        self.attention_norm = Norm(weights, at + naming.attention_norm)
        self.output_norm = Norm(weights, at + naming.output_norm)

    def __call__(self, x: Tensor, lengths: Sequence[int]) -> Tensor:
        if self.norm_first:
            x += self.mix(self._attend(self.qkv(self.attention_norm(x.to(self.dtype))), lengths))
            return x.add_(self.down(self.up(self.output_norm(x.to(self.dtype)))))
        x = self.attention_norm(x.add_(self.mix(self._attend(self.qkv(x), lengths))))
        return self.output_norm(x.add_(self.down(self.up(x))))

    def _attend(self, qkv: Tensor, lengths: Sequence[int]) -> Tensor:
        attended, start = qkv.new_empty(len(qkv), qkv.shape[1] // 3), 0
        for length, equals in groupby(lengths):
            size = len([*equals]) * length
            given = qkv[start : start + size].unflatten(0, (-1, length)).unflatten(2, (3, self.heads, -1))
            out = attended[start : start + size].view(*given.shape[:2], self.heads, -1)
            rows = max(1, SCORES_AT_ONCE // (self.heads * length**2))
            for part, target in zip(given.split(rows), out.split(rows), strict=True):
                queries, keys, values = part.permute(2, 0, 3, 1, 4).contiguous()
                attend(queries, keys, values, out=target.transpose(1, 2))
            start += size
        attended[start:] = 0
        return attended


class Layers:
    """All of a model's layers. Raises KeyError if its weights are not named as expected."""

    def __init__(self, weights: Weights, naming: Naming) -> None:
        self.layers = [
            Layer(weights, number, naming) for number in range(weights.config["num_hidden_layers"])
        ]

    def __call__(self, tokens: Tensor, lengths: Sequence[int]) -> Iterator[Tensor]:
        """Each layer's output for the tokens of rows of these lengths. The next layer overwrites it."""
        for layer in self.layers:
            tokens = layer(tokens, lengths)
            yield tokens[: sum(lengths)]


class Bert:
    """BERT or RoBERTa: a vector for each token of each row."""

    def __init__(self, model: Pretrained) -> None:
        weights = Weights(model)
        self.words = weights["embeddings.word_embeddings.weight"]
        places = weights["embeddings.position_embeddings.weight"][first_position(weights.config) :]
        self.places = places + weights["embeddings.token_type_embeddings.weight"][0]
        self.norm, self.layers = Norm(weights, "embeddings.LayerNorm"), Layers(weights, BERT)

    def __call__(self, rows: Sequence[Tensor]) -> Sequence[Tensor]:
        lengths = [*map(len, rows)]
        tokens = self.words[torch.cat([*rows])] + torch.cat([self.places[:length] for length in lengths])
        tokens = functional.pad(tokens, (0, 0, 0, -len(tokens) % TOKEN_STEP))
        return deque(self.layers(self.norm(tokens), lengths), maxlen=1).pop().split(lengths)


class Dinov2:
    """DINOv2: the tokens of each image, which is height x width x 3 pixels."""

    def __init__(self, model: Pretrained) -> None:
        weights, name = Weights(model), "embeddings.patch_embeddings.projection"
        self.side = weights.config["patch_size"]
        self.patches = Linear(weights[f"{name}.weight"].flatten(1), weights[f"{name}.bias"], torch.float32)
        places = weights["embeddings.position_embeddings"]
        self.first = weights["embeddings.cls_token"][0] + places[0, :1]
        square = places[:, 1:].mT.unflatten(2, (isqrt(places.shape[1] - 1), -1))
        self.places = cache(lambda grid: functional.interpolate(square, grid, mode="bicubic")[0].flatten(1).T)
        self.layers, self.norm = Layers(weights, DINOV2), Norm(weights, "layernorm")

    def __call__(self, images: Sequence[Tensor]) -> Sequence[ImageTokens]:
        rows = [*map(self._tokens, images)]
        lengths = [*map(len, rows)]
        firsts, classes = [0, *accumulate(lengths[:-1])], []
        for x in self.layers(torch.cat(rows), lengths):
            classes.append(x[firsts])
        patches = (tokens[1:] for tokens in self.norm(x).split(lengths))
        return [*map(ImageTokens, torch.stack(classes, 1), patches)]

    def _tokens(self, pixels: Tensor) -> Tensor:
        patches = pixels.unfold(0, self.side, self.side).unfold(1, self.side, self.side)
        return torch.cat(
            [self.first, self.patches(patches.flatten(2).flatten(0, 1)) + self.places(patches.shape[:2])]
        )


def first_position(config: Mapping[str, Any]) -> int:
    """The row of the table of positions that belongs to a text's first token."""
    counts_from_padding = config["model_type"] in ("roberta", "xlm-roberta", "camembert", "mpnet")
    return config["pad_token_id"] + 1 if counts_from_padding else 0
