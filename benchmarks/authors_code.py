"""The runs of the authors' CLML, LLSF, LLSF-DL and JLCLS, from a reference table beside the data mirror."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from mlcbench.data.loading import load
from mlcbench.methods.base import Method
from mlcbench.methods.factory import make_method
from mlcbench.numerics.matrices import to_dense

TABLE = "../reference/label-specific-authors-code.tsv"
OUR_NAMES = {"abs_tol": "tol", "rel_tol": "tol", "max_outer": "max_iter"}


@dataclass(frozen=True)
class Run:
    row: dict[str, str]
    file: Path

    def method(self) -> Method:
        settings = (setting.split("=") for setting in self.row["hyperparameters"].split(";"))
        params = {OUR_NAMES.get(name, name): _number(value) for name, value in settings}
        return make_method(self.row["method"].lower().replace("-", "_"), preset="authors", **params)

    def parts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return every_fifth_row(self.file)


def authors_runs(table: Path) -> list[Run]:
    data = table.resolve().parents[1] / "data" / "tabular"
    with table.open(encoding="utf-8") as lines:
        return [
            Run(row, next(data.glob(f"*/{row['file']}"))) for row in csv.DictReader(lines, delimiter="\t")
        ]


@cache
def every_fifth_row(file: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Dense X and Y to train on, then those to test on: row i is a test row when i mod 5 is 0."""
    data = load(file, keep="*")  # the authors used every feature
    X, test = to_dense(data.X), np.arange(len(data.Y)) % 5 == 0
    return X[~test], data.Y[~test], X[test], data.Y[test]


def _number(text: str) -> float:
    base, _, exponent = text.partition("^")
    if exponent:
        return float(base) ** int(exponent)
    return int(text) if text.isdigit() else float(text)
