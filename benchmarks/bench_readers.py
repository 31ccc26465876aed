"""Reading ARFF and LIBSVM files beside their best peers, on real files whose rows are repeated.

A peer only parses. Our time also covers checking every value and parting the labels from the features.
"""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import arff
from sklearn.datasets import load_svmlight_file

import mlcbench
from benchmarks.harness import Comparison, cpu_seconds, mirrored

MEGABYTES = 50  # about, of each file


def liac(path: Path, layout: int) -> object:
    with path.open() as stream:
        return arff.load(stream, encode_nominal=True, return_type=layout)


def cases() -> Iterator[tuple[str, bytes, bytes, dict[str, object], str, Callable[[Path], object]]]:
    """A file's name, its header, its rows, our options, and the peer with its name."""
    for name, layout in ("delicious", arff.COO), ("yeast", arff.DENSE):
        header, marker, rows = mirrored(f"tabular/{name}/{name}.arff").read_bytes().partition(b"@data\n")
        options = {"xml": mirrored(f"tabular/{name}/{name}.xml")}
        yield f"{name}.arff", header + marker, rows, options, "liac-arff", partial(liac, layout=layout)

    peer = partial(load_svmlight_file, multilabel=True)
    rows = mirrored("tabular/delicious/train.txt").read_bytes().partition(b"\n")[2]
    yield "delicious.svm", b"", rows, {}, "scikit-learn", peer


def run() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        for name, header, rows, options, peer_name, peer in cases():
            path, times = Path(folder, name), round(MEGABYTES * 1e6 / len(rows))
            path.write_bytes(header + (rows.rstrip(b"\n") + b"\n") * times)
            ours = cpu_seconds(partial(mlcbench.load, path, **options), 2)
            what, note = f"Read {name}, rows x{times}", f"{path.stat().st_size / 1e6:.0f} MB"
            yield Comparison(what, ours, cpu_seconds(partial(peer, path), 1), peer_name, 2, note=note)
