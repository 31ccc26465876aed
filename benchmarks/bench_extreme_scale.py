"""A study of `label_tree` on SYNTHETIC data, from the file to the report, and how its cost grows.

The rows have topics and words of their own, so the quality says nothing about real data.
"""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.bench_workflow import workflow
from benchmarks.harness import Comparison
from mlcbench import load_model
from mlcbench.data.loading import load_like

SIZE = int(os.environ.get("SIZE", 500_000))  # rows, and labels
FEATURES, LABELS_OF_ROW = 200_000, 3
GROUP_SIZES = (1, 30, 1000, 30_000)  # so many neighbouring labels share words
WORDS_OF_GROUP, COMMON_WORDS = 3, 6


def write_synthetic(path: Path, rows: int, labels: int) -> None:
    """An XMC file. A row has neighbouring labels, two words of each group of each, and a few common words."""
    rng = np.random.default_rng(0)
    first = (labels * rng.random((rows, 1)) ** 2).astype(np.int64)  # earlier labels are more frequent
    own = (first + rng.integers(1, 10, (rows, LABELS_OF_ROW)).cumsum(axis=1)) % labels
    words = [(FEATURES * rng.random((rows, COMMON_WORDS)) ** 6).astype(np.int64)]
    for size in GROUP_SIZES * 2:
        vocabulary = np.random.default_rng(size).integers(FEATURES, size=(labels // size + 1, WORDS_OF_GROUP))
        words.append(vocabulary[own // size, rng.integers(WORDS_OF_GROUP, size=own.shape)])
    columns = np.sort(np.hstack(words), axis=1)
    lines = pc.binary_join_element_wise(_joined(own, ","), _joined(columns, ":1 "), " ")
    path.write_text(f"{rows} {FEATURES} {labels}\n" + ":1\n".join([*lines.to_pylist(), ""]))


def _joined(numbers: np.ndarray, separator: str) -> pa.Array:
    is_new = np.diff(numbers, prepend=-1) != 0
    offsets = np.concatenate([[0], is_new.sum(axis=1).cumsum()])
    return pc.binary_join(
        pa.ListArray.from_arrays(offsets, pa.array(numbers[is_new]).cast("string")), separator
    )


def study(folder: Path, rows: int, labels: int, **options: object) -> tuple[float, float, str]:
    """The CPU seconds of all its processes, the GB of the largest, and its quality."""
    if not folder.exists():
        folder.mkdir()
        write_synthetic(folder / "synthetic.txt", rows, labels)
    data = {"name": "synthetic", "path": "synthetic.txt", "format": "libsvm", "nature": "synthetic"}
    settings = {"study": "s", "datasets": [data], "methods": ["label_tree"], "split": {"test_share": 0.2}}
    (folder / "study.yaml").write_text(json.dumps(settings | options))
    with (folder / "log").open("w") as log:
        command = workflow(folder / "study.yaml", cores=1)
        _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log).pid, 0)
    if status:
        raise RuntimeError((folder / "log").read_text())
    metrics = {
        row["metric"]: row["value"] for row in pq.read_table(folder / "results/s/metrics.parquet").to_pylist()
    }
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6, f"nDCG@5 {metrics['ndcg@5']:.3f}"


def one_row_milliseconds(folder: Path) -> float:
    """The median time of a loaded model's `top_k`, each time for another row."""
    model = load_model(folder / "results/s/models/synthetic/label_tree")
    X, times = load_like(folder / "synthetic.txt", model.layout).X, []
    for row in (X[[number]] for number in range(300)):
        start = time.process_time()
        model.top_k(row, 5)
        times.append(time.process_time() - start)
    return 1000 * median(times)


def run() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        study(folder / "compiling", 2000, 20_000)
        seconds, memory, note = study(folder / "whole", SIZE, SIZE)
        what = f"label_tree, synthetic {SIZE:,} rows x {SIZE:,} labels"
        yield Comparison(f"{what}: memory", memory, 8, "the limit", 1, "GB", note)
        for name, shape in {"rows": (SIZE // 10, SIZE), "labels": (SIZE, SIZE // 10)}.items():
            smaller, _, note = study(folder / name, *shape)
            yield Comparison(
                f"{what}: file to report", seconds, smaller, f"a tenth of the {name}", 1 / 13, note=note
            )
        memory = study(folder / "whole", SIZE, SIZE, save_models=True, decision={"rule": "own"})[1]
        yield Comparison(f"{what}: memory to save the model", memory, 8, "the limit", 1, "GB")
        yield Comparison(f"{what}: one row", one_row_milliseconds(folder / "whole"), 2, "a guide", unit="ms")
