"""Reading ARFF and LIBSVM files beside their best peers, on real files and on their rows repeated ten times.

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
            for times, repeats in (1, 3), (10, 1):
                path = Path(folder, name)
                path.write_bytes(header + (rows.rstrip(b"\n") + b"\n") * times)
                ours = cpu_seconds(partial(mlcbench.load, path, **options), 3)
                what = f"Read {name}" + (f", rows x{times}" if times > 1 else "")
                note = f"{path.stat().st_size / 1e6:.1f} MB"
                yield Comparison(
                    what, ours, cpu_seconds(partial(peer, path), repeats), peer_name, 2, note=note
                )
