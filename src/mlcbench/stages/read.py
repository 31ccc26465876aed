"""Preprocess, first step: raw files of any format to Parquet."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import numpy as np

from mlcbench.data.copies import find_equals
from mlcbench.data.dataset import Dataset
from mlcbench.data.images import Images
from mlcbench.data.loading import read
from mlcbench.data.profile import profile
from mlcbench.data.store import write_rows, write_table
from mlcbench.paths import sha256_of
from mlcbench.study.tasks import Read


def run(task: Read, folder: Path) -> None:
    """Write the features, labels, facts of each row and profile into `folder`."""
    if task.images is None:
        return _write(read(task.source), task, folder)
    from mlcbench.stages.image_watch import watching_images

    source = task.source
    if task.images.option is not None:
        source = replace(source, options=source.options.model_copy(update={"image": task.images.option}))
    with watching_images(task.images, folder) as paths:
        _write(data := read(source), task, folder)
        for images in _images_of(data):
            paths += images.read_from or [file for file in images.files.values() if isinstance(file, str)]


def _images_of(data: Dataset) -> list[Images]:
    return [column for column in data.inputs.named.values() if isinstance(column, Images)]


def _write(data: Dataset, task: Read, folder: Path) -> None:
    checksums = {path.name: sha256_of(path) for path in task.source.files.values()}
    if digests := [digest for images in _images_of(data) for digest in images.digests]:
        checksums["the images' checksums, a line each"] = sha256(
            "".join(f"{it}\n" for it in digests).encode()
        ).hexdigest()
    write_rows(folder / "features.parquet", [{"X": data.X}])
    write_rows(folder / "labels.parquet", [{"Y": data.labels}])
    groups = None if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
    rows = {
        "row": np.arange(len(data.labels)),
        "id": data.ids,
        "part": data.parts,
        "group": groups,
        "copy": data.copies,
        "time": data.times,
    }
    rows["equal"] = None if data.copies is None else find_equals(data.X)
    write_table(
        folder / "rows.parquet",
        {name: column for name, column in rows.items() if column is not None},
        feature_names=data.feature_names,
        layout=data.layout,
        checksums=checksums,
    )
    write_table(folder / "profile.parquet", {key: [value] for key, value in profile(data).items()})
