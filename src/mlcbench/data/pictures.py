"""From an image's file to the picture that a viewer would show, and the check that every file has one."""

import io
import os
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256

import numpy as np
import pyarrow as pa
from PIL import Image, ImageOps

from mlcbench.data.images import ImageFile, content_of
from mlcbench.data.limits import MAX_PIXELS
from mlcbench.errors import InputError

# Pillow knows many more, some of which it hands to other programs.
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "GIF", "PPM")
_TOO_LARGE = f"it exceeds the limit of {MAX_PIXELS:,} pixels"
_JPEG_END = b"\xff\xd9"
_WHITE_IN_16_BITS = 2**16 - 1
# The digests of the files that have been decoded without fault.
SOUND: set[str] = set()


def decode(content: bytes, size: int | None = None) -> Image.Image:
    """Upright and in RGB, with white behind transparent parts. `size` is as for `Images.open`."""
    picture = _loaded(content, size)
    if picture.mode[0] in "IF":
        picture = _eight_bits(picture)
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def _loaded(content: bytes, size: int | None) -> Image.Image:
    try:
        picture = Image.open(stream := io.BytesIO(content), formats=_FORMATS)
        if picture.width * picture.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        # An interrupted copy may be filled up with zeros, which would decode as a pattern.
        if picture.format == "JPEG" and content[-1] == 0 and content.find(_JPEG_END, stream.tell()) < 0:
            raise EOFError("it ends in zeros")
        if size:
            picture.draft(None, (size, size))
        picture.load()
    except Image.UnidentifiedImageError:
        raise InputError(f"it is no {', '.join(_FORMATS[:-1])} or {_FORMATS[-1]} image") from None
    except Image.DecompressionBombError:
        raise InputError(_TOO_LARGE) from None
    except MemoryError:
        raise
    except Exception as error:  # each of Pillow's decoders fails in ways of its own
        raise InputError(f"it is damaged or cut short ({error})") from None
    with suppress(Exception):  # a viewer shows the picture in spite of damaged EXIF data
        ImageOps.exif_transpose(picture, in_place=True)
    return picture


def _eight_bits(picture: Image.Image) -> Image.Image:
    """Pillow would clip 16-bit greys at 255. Values outside their type's usual range are stretched."""
    values = np.nan_to_num(np.asarray(picture, np.float64), posinf=0, neginf=0)
    black, white = 0.0, 1.0 if picture.mode == "F" else _WHITE_IN_16_BITS
    white = 255 if picture.mode == "I" and values.max() <= 255 else white  # 8 bits in NumPy's default type
    if values.min() < black or values.max() > white:
        black, white = min(values.min(), 0), max(values.max(), 0)
    greys = np.rint((values - black) * (255 / (white - black)))
    return Image.fromarray(
        np.where(values == picture.info.get("transparency", np.nan), 255, greys).astype("u1")
    )


def format_of(content: bytes) -> str | None:
    """Such as `jpeg`, by a file's start. None if that is not an image's."""
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        return str(Image.open(io.BytesIO(content), formats=_FORMATS).format).lower().replace("mpo", "jpeg")
    return None


def as_file(image: "str | os.PathLike[str] | bytes | Image.Image") -> ImageFile:
    """A path made absolute, the content of a file, or a picture in memory as a file without loss."""
    if isinstance(image, str | os.PathLike):
        return os.path.join(os.getcwd(), image)
    if isinstance(image, Image.Image):
        upright = ImageOps.exif_transpose(image)
        format_ = "PNG" if upright.mode in ("1", "L", "LA", "P", "RGB", "RGBA") else "TIFF"
        upright.save(stream := io.BytesIO(), format_, compress_level=1)
        return stream.getvalue()
    return image if isinstance(image, bytes) else b""


def checked_digests(files: Sequence[ImageFile], describe: Callable[[int], str]) -> list[str]:
    """Each file's SHA-256. One InputError names every unusable file, by what `describe` says of its row."""

    def check(file: ImageFile) -> str | InputError:
        try:
            if not (content := content_of(file) if file else b""):
                raise InputError("it is empty")
            if (digest := sha256(content).hexdigest()) not in SOUND:
                _loaded(content, 1)
                SOUND.add(digest)
            return digest
        except InputError as error:
            return InputError(str(error))  # its traceback would hold on to the file's content

    distinct = list(dict.fromkeys(files))
    threads = pa.cpu_count()
    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(threads) as pool:
        found = dict(zip(distinct, (pool.map if threads > 1 else map)(check, distinct), strict=True))
    faults = [
        f"\n  {describe(row)}: {found[file]}"
        for row, file in enumerate(files)
        if not isinstance(found[file], str)
    ]
    if faults:
        raise InputError(f"{len(faults):,} of {len(files):,} images cannot be used:{''.join(faults)}")
    return [str(found[file]) for file in files]
