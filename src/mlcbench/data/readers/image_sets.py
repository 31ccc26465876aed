"""The catalogue's collections of images. The file `images` is their archive, or a folder of its content."""

import re
from pathlib import Path

import numpy as np

from mlcbench.data.dataset import Dataset
from mlcbench.data.files import archive_members, read_text
from mlcbench.data.images import ImageFile, Images
from mlcbench.data.pictures import as_file
from mlcbench.errors import InputError

MSRC_CLASSES = (
    "building grass tree cow horse sheep sky mountain aeroplane water face car bicycle flower sign bird book "
    "chair road cat dog body boat"
)
MAJORITY = 0.5


def read_msrc(files: dict[str, Path]) -> Dataset:
    """`names` lists the images. `labels` has a line `l CLASS 1` or `l CLASS -1` for each image and class."""
    _require(files, "msrc", "names", "labels")
    names, classes = read_text(files["names"]).split(), MSRC_CLASSES.split()
    signs = re.findall(r"(?m)^l \d+ (-?1)\s*$", read_text(files["labels"]))
    if len(signs) != len(names) * len(classes):
        raise InputError(f"{files['labels']}: expected {len(classes)} labels for each of {len(names)} images")
    labels = (np.array(signs) == "1").reshape(len(names), -1)
    return Dataset(_images(files["images"], names), labels, classes, ids=names)


def read_sun(files: dict[str, Path]) -> Dataset:
    """Three MATLAB files. An image has an attribute if most of its three votes say so."""
    _require(files, "sun", "names", "labels", "attributes")
    names, attributes = (
        [str(cell.item()) for cell in _variable(files[role], variable).ravel()]
        for role, variable in (("names", "images"), ("attributes", "attributes"))
    )
    votes = _variable(files["labels"], "labels_cv")
    if votes.shape != (len(names), len(attributes)):
        raise InputError(f"{files['labels']}: expected {len(names):,} rows of {len(attributes)} attributes")
    return Dataset(_images(files["images"], names), votes > MAJORITY, attributes, ids=names)


def _require(files: dict[str, Path], name: str, *roles: str) -> None:
    if not files.keys() >= {"images", *roles}:
        raise InputError(f"this format has several files; use the catalogue's `{name}`")


def _variable(path: Path, name: str) -> np.ndarray:
    from scipy.io import loadmat

    try:
        return loadmat(path)[name]
    except Exception as error:  # SciPy raises a dozen kinds on a damaged file
        raise InputError(f"{path}: not a MATLAB file with the variable {name!r} ({error})") from None


def _images(source: Path, names: list[str]) -> Images:
    """An archive may hold them at its top, or below any folder that is called `images`."""
    if source.is_dir():
        found: dict[str, ImageFile] = {name: as_file(source / name) for name in names}
    else:
        wanted = set(names)
        members = ((re.sub(r"(?i)^(.*/)?images/", "", name), it) for name, it in archive_members(source))
        found = {name: stream.read() for name, stream in members if name in wanted}
    if absent := [name for name in names if name not in found]:
        raise InputError(f"{source}: it lacks {len(absent):,} images: {', '.join(absent[:20])}")
    return Images.of([found[name] for name in names], lambda row: f"{source}, {names[row]}")
