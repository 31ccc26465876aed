"""A pretrained network as a function from rows to the vectors of their tokens, and its batches."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TypeAlias, TypeVar

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from mlcbench.preprocess.encoders.packed import Bert, Dinov2, ImageTokens
from mlcbench.preprocess.encoders.pretrained import Pretrained

# From each row's token ids to a tokens x width matrix for each row.
Network: TypeAlias = Callable[[Sequence[Tensor]], Sequence[Tensor]]
Packed = TypeVar("Packed")

TOKENS_AT_ONCE = {"cpu": 1056, "cuda": 16_384}  # four images, which stay in a processor's cache
PACKED_TEXT = {"bert": Bert, "roberta": Bert, "xlm-roberta": Bert}
PACKED_IMAGE = {"dinov2": Dinov2}


def text_network(model: Pretrained, device: torch.device) -> Network:
    """It takes each text's token ids."""
    if packed := _packed(model, PACKED_TEXT, device):
        return packed
    network = model.network().to(device)
    network = getattr(network, "text_model", network)

    def run(rows: Sequence[Tensor]) -> Sequence[Tensor]:
        ids = pad_sequence([*rows], True, getattr(network.config, "pad_token_id", None) or 0).to(device)
        mask = pad_sequence([*map(torch.ones_like, rows)], True).to(device)
        hidden = network(input_ids=ids, attention_mask=mask).last_hidden_state.cpu()
        return [tokens[: len(row)] for tokens, row in zip(hidden, rows, strict=True)]

    return run


def image_network(
    model: Pretrained, device: torch.device
) -> Callable[[Sequence[Tensor]], Sequence[ImageTokens]]:
    """It takes each image's height x width x 3 pixels."""
    if packed := _packed(model, PACKED_IMAGE, device):
        return packed
    network = model.network().to(device)
    network = getattr(network, "vision_model", network)

    def run(images: Sequence[Tensor]) -> Sequence[ImageTokens]:
        found: dict[int, ImageTokens] = {}
        for shape in {image.shape for image in images}:
            alike = [row for row, image in enumerate(images) if image.shape == shape]
            pixels = torch.stack([images[row] for row in alike]).permute(0, 3, 1, 2).to(device)
            output = network(pixel_values=pixels, output_hidden_states=True)
            last, layers = output.last_hidden_state.cpu(), output.hidden_states[1:]
            if last.ndim == 3 and all(layer.shape == last.shape for layer in layers):
                classes, patches = torch.stack([layer[:, 0] for layer in layers], 1).cpu(), last[:, 1:]
            else:
                patches = last.flatten(2).mT if last.ndim == 4 else last
                classes = patches[:, :0]
            found.update(zip(alike, map(ImageTokens, classes, patches), strict=True))
        return [found[row] for row in range(len(images))]

    return run


def _packed(
    model: Pretrained, kinds: Mapping[str, Callable[[Pretrained], Packed]], device: torch.device
) -> Packed | None:
    """Our own pass, if it computes just what Transformers would for this model."""
    config = model.settings()
    is_plain = (
        config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not (config.get("is_decoder") or config.get("quantization_config"))
    )
    if device.type == "cpu" and is_plain and config.get("model_type") in kinds:
        with suppress(KeyError, FileNotFoundError):  # its weights have other names, or lie in several files
            return kinds[config["model_type"]](model)
    return None
