import csv

import numpy as np
import pytest
import yaml

import mlcbench
from mlcbench.data.proposal import propose_study


class Songs:
    """Thirty rows of text and four labels, to be written in many forms."""

    names = ("calm", "fast", "loud", "sad")

    def __init__(self, folder):
        rng = np.random.default_rng(3)
        self.folder = folder
        self.Y = (rng.random((30, 4)) < 0.35).astype(int)
        self.Y[:4] = np.eye(4)
        self.Y[self.Y.sum(axis=1) == 0, 1] = 1
        self.lists = [[name for name, has in zip(self.names, row, strict=True) if has] for row in self.Y]
        self.texts = [f"a song that was recorded on take {row}" for row in range(30)]

    def csv(self, header, rows, name="songs.csv", **dialect):
        with (self.folder / name).open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream, **dialect).writerows([header, *rows] if header else rows)
        return self.folder / name

    def cells(self, cells, column="tags"):
        return self.csv(["text", column], zip(self.texts, cells, strict=True))

    def init(self, path, **options):
        """The data set of the study that `init` writes."""
        self.study = propose_study(path, **options)
        entry = yaml.safe_load(self.study)["datasets"][0]
        return mlcbench.load(entry.pop("path"), **{key: entry[key] for key in entry if key != "name"})

    def check(self, path, names=names, **options):
        """`init` alone, and `load` with these options, give the texts and the labels."""
        for data in self.init(path), mlcbench.load(path, **options):
            assert self.texts == data.X
            assert data.Y.tolist() == self.Y.tolist()
            assert names is None or data.label_names == list(names)


@pytest.fixture
def songs(tmp_path):
    return Songs(tmp_path)
