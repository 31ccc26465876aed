"""Reading a million-row table, against pandas: time on two cores, and peak memory against the file's size.

The files are synthetic. There are two peers: `read_csv` alone, and pandas with what it takes to get the same
features and labels. Our time also covers judging each column and looking for leaks.
Only the second is a target, and only where either side takes a second.
Each reading runs in a process of its own, after its imports. CPU time on the main thread is its serial part.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks.harness import Comparison

ROWS = 1_000_000
MEMORY_FACTOR = 3
REPEATS = 3
MEASURE = """
import re, sys, time
import pandas, pyarrow
from mlcbench import load
from sklearn.preprocessing import MultiLabelBinarizer
pyarrow.set_cpu_count(2)
def memory(field):
    return 1024 * int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
def with_pandas(labels):
    frame = pandas.read_csv(path)
    if labels != "tags":
        return frame.filter(regex="^x").to_numpy(), frame.filter(regex="^label").to_numpy("int8")
    Y = MultiLabelBinarizer(sparse_output=True).fit_transform(frame["tags"].str.split(";"))
    return frame["id"].tolist(), frame["text"].tolist(), Y
path, reader, labels = sys.argv[1:]
read = {"ours": lambda: load(path, labels=labels), "parse": lambda: pandas.read_csv(path)}
before, wall, cpu = memory("VmRSS"), time.perf_counter(), time.process_time()
serial = time.thread_time()
data = read[reader]() if reader in read else with_pandas(labels)
print(time.perf_counter() - wall, time.process_time() - cpu, memory("VmHWM") - before)
print(time.thread_time() - serial)
"""


def numeric(rng: np.random.Generator) -> pa.Table:
    """Twenty measures of four decimals, and six columns of flags."""
    measures = {f"x{number}": rng.standard_normal(ROWS).round(4) for number in range(20)}
    flags = {f"label_{number}": (rng.random(ROWS) < 0.2).astype(np.int8) for number in range(6)}
    return pa.table(measures | flags)


def textual(rng: np.random.Generator) -> pa.Table:
    """An identifier, a text of about 25 words, and a list of one to three of 100 tags."""

    def joined(vocabulary: list[str], least: int, most: int, separator: str) -> pa.Array:
        starts = np.concatenate([[0], rng.integers(least, most + 1, ROWS).cumsum()])
        words = pa.array(vocabulary).take(rng.zipf(1.2, starts[-1]) % len(vocabulary))
        return pc.binary_join(pa.ListArray.from_arrays(starts, words), separator)

    letters = list("abcdefghijklmnopqrstuvwxyz")
    words = ["".join(rng.choice(letters, rng.integers(2, 9))) + "," * (n % 50 == 0) for n in range(20_000)]
    return pa.table(
        {
            "id": [f"T{row}" for row in range(ROWS)],
            "text": joined(words, 10, 40, " "),
            "tags": joined([f"tag{number}" for number in range(100)], 1, 3, ";"),
        }
    )


def measure(path: Path, reader: str, labels: str) -> np.ndarray:
    """The least wall seconds, CPU seconds, growth of peak memory and serial CPU seconds."""
    command = [sys.executable, "-c", MEASURE, str(path), reader, labels]
    runs = [subprocess.run(command, capture_output=True, check=True).stdout.split() for _ in range(REPEATS)]
    return np.array(runs, float).min(axis=0)


def run() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        for name, make, labels in ("numeric", numeric, "label_*"), ("text", textual, "tags"):
            path = Path(folder, f"{name}.csv")
            pyarrow.csv.write_csv(make(np.random.default_rng(0)), path)
            size = path.stat().st_size / 1e6
            ours, parse, same = (measure(path, reader, labels) for reader in ("ours", "parse", "same"))
            what, note = f"Read a million-row {name} CSV", f"{size:.0f} MB"
            for peer, peer_name in (parse, "pandas.read_csv"), (same, "pandas, to the same result"):
                target = 1 if max(ours[0], peer[0]) >= 1 and peer is same else None
                yield Comparison(f"{what}, wall time", ours[0], peer[0], peer_name, target, note=note)
                serial = f"serial: {ours[3]:.2f} s of ours, {peer[3]:.2f} s of theirs"
                yield Comparison(f"{what}, CPU time", ours[1], peer[1], peer_name, note=serial)
            peak, limit = ours[2] / 1e6, f"{MEMORY_FACTOR} times the file"
            note = f"pandas.read_csv: {parse[2] / 1e6:.0f} MB"
            yield Comparison(f"{what}, peak memory", peak, MEMORY_FACTOR * size, limit, 1, "MB", note)
