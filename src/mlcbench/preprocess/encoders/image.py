"""Images to vectors. The whole picture is used, as a label may belong to something at its edge."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial
from math import ceil, sqrt

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mlcbench.data.images import Images
from mlcbench.preprocess.encoders.networks import TOKENS_AT_ONCE, image_network
from mlcbench.preprocess.encoders.packed import ImageTokens
from mlcbench.preprocess.encoders.pretrained import Pretrained

USUAL_SIDE, USUAL_TOKENS = 224, 257
IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
ANY_SHAPE = ("dinov2", "dinov2_with_registers")  # the models that take pictures which are not square
# The last layers describe the main object; earlier ones keep more of the textures and the rest of the scene.
DEPTHS = [Fraction(sixths, 6) for sixths in (3, 4, 5, 6)]
BICUBIC = 3  # Pillow's number


class ImageModel:
    """A network, with the size and the scale of the pixels that it was trained on."""

    def __init__(self, model: Pretrained, device: torch.device) -> None:
        config, settings = model.settings(), model.settings("preprocessor_config.json")
        config = config.get("vision_config", config)
        if "num_channels" not in config and "image_size" not in config:
            raise ValueError("it is not a model for images")
        self.network, self.rows_at_once = (
            image_network(model, device),
            TOKENS_AT_ONCE[device.type] // USUAL_TOKENS,
        )
        self.patch = config["patch_size"] if config["model_type"] in ANY_SHAPE else None
        cropped = settings.get("crop_size") if settings.get("do_center_crop", True) else None
        size = (
            cropped
            or settings.get("size")
            or min(config.get("image_size", USUAL_SIDE), USUAL_SIDE if self.patch else np.inf)
        )
        if isinstance(size, dict):
            size = size.get("shortest_edge") or (size["width"], size["height"])
        self.size = size if isinstance(size, tuple) else (size, size)
        self.filter = settings.get("resample", BICUBIC)
        mean, spread = settings.get("image_mean", IMAGENET_MEAN), settings.get("image_std", IMAGENET_SPREAD)
        mean, spread = map(torch.tensor, (mean, spread) if settings.get("do_normalize", True) else (0.0, 1.0))
        scale = settings.get("rescale_factor", 1 / 255) if settings.get("do_rescale", True) else 1
        self.gain, self.offset = scale / spread, -mean / spread
        self.width = len(pooled(self.network([torch.zeros(*self.size[::-1], 3)])[0]))

    def vectors(self, images: Images) -> np.ndarray:
        """A float32 row for each image."""
        vectors = torch.empty(len(images), self.width)
        with ThreadPoolExecutor(torch.get_num_threads()) as decoders:
            for start in range(0, len(images), self.rows_at_once):
                rows = range(len(images))[start : start + self.rows_at_once]
                pixels = [*decoders.map(partial(self.pixels, images), rows)]
                vectors[start : rows.stop] = torch.stack([*map(pooled, self.network(pixels))])
        return vectors.numpy()

    def pixels(self, images: Images, row: int) -> Tensor:
        """A row's picture as the network takes it: of its usual area and, if it allows, of its own shape."""
        picture, size = images.open(row, max(self.size)), self.size
        if self.patch:
            patches = (size[0] // self.patch) * (size[1] // self.patch)
            short = max(1, round(sqrt(patches * min(picture.size) / max(picture.size))))
            size = patches // short * self.patch, short * self.patch
            size = size if picture.width >= picture.height else size[::-1]
        resized = np.array(picture.resize(size, self.filter, reducing_gap=3))
        return torch.addcmul(self.offset, torch.from_numpy(resized).float(), self.gain)


def pooled(tokens: ImageTokens) -> Tensor:
    """The class token at several depths, then the mean and the maximum of the patches."""
    classes, patches = tokens
    layers = sorted({ceil(len(classes) * depth) - 1 for depth in DEPTHS}) if len(classes) else []
    chosen = functional.layer_norm(classes[layers], classes.shape[1:], eps=1e-6)
    return torch.cat([*chosen, patches.mean(0), patches.amax(0)])
