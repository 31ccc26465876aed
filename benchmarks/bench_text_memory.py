"""Peak memory on generated text of RCV1's and EUR-Lex's shapes. It takes several minutes."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import yaml

from benchmarks.harness import Comparison

BLOCK = 20_000


def write_documents(
    path: Path, rows: int, words: int, labels: int, lengths: tuple[int, int], seed: int
) -> None:
    """Labelled lines with Zipf's word frequencies. Each of a row's labels plants a word of its own."""
    rng = np.random.default_rng(seed)
    vocabulary = pa.array([f"w{number:05}" for number in range(words)])
    with path.open("w") as stream:
        for start in range(0, rows, BLOCK):
            count = min(BLOCK, rows - start)
            offsets = np.append(0, rng.integers(*lengths, count, endpoint=True).cumsum())
            ids = (words ** rng.random(offsets[-1])).astype(np.int32) - 1
            # The first rows hold every label between them, however few rows there are.
            own = (labels ** rng.random((count, max(3, -(-labels // rows))))).astype(int) - 1
            own.flat[: labels * (not start)] = np.arange(labels * (not start))
            ids[offsets[:-1, None] + np.arange(own.shape[1])] = words - 1 - own
            texts = pc.binary_join(pa.ListArray.from_arrays(offsets, vocabulary.take(ids)), " ").to_pylist()
            stream.writelines(
                f"{' '.join(map(str, row))}\t{text}\n" for row, text in zip(own.tolist(), texts, strict=True)
            )


def workflow_peak(folder: Path, method: dict) -> tuple[float, str]:
    """The megabytes of the largest process in a whole run on the folder's two files."""
    data = {"name": "generated", "path": "train.txt", "test": "test.txt", "format": "labelled_lines"}
    study = {"study": "memory", "datasets": [data], "split": {"kind": "given"}, "methods": [method]}
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    with (folder / "run.log").open("w") as log:
        command = [sys.executable, "-m", "mlcbench", "run", "study.yaml", "--cores", "1"]
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise RuntimeError((folder / "run.log").read_text())
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return megabytes, f"{usage.ru_utime + usage.ru_stime:.0f} CPU seconds"


def run() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for seed, (part, rows) in enumerate({"train": 23_149, "test": 781_265}.items()):
            write_documents(folder / f"{part}.txt", rows, 47_236, 103, (10, 238), seed)
        narrow = {"epochs": 1, "attention_width": 8, "tokens": {"dimensions": 8}}
        for what, method in (
            ("TF-IDF and a linear model", {"name": "binary_relevance"}),
            ("word ids and a narrow dmlan", {"name": "dmlan", "params": narrow}),
        ):
            peak, note = workflow_peak(folder, method)
            yield Comparison(f"RCV1's shape, whole run: {what}", peak, 4000, "the limit", 1, "MB", note)

        # One step of 64 documents, after 7 are held out. More rows would add time, but hardly any memory.
        for seed, (part, rows) in enumerate({"train": 71, "test": 16}.items()):
            write_documents(folder / f"{part}.txt", rows, 50_000, 3956, (500, 500), seed)
        for depth in (1, 2):
            params = {"preset": "authors", "epochs": 1, "depth": depth}
            peak, note = workflow_peak(folder, {"name": "dmlan", "params": params})
            what = f"dmlan of depth {depth}, 3,956 labels, 500 words, 64 documents a step"
            yield Comparison(what, peak, 8000, "the limit", 1, "MB", note)
