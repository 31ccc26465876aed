"""Reading a million-row table, against pandas: time on two cores, and peak memory against the file's size.

The files are synthetic. pandas only parses them, while our time also covers judging each column, building the
labels and looking for leaks. Each reading runs in a process of its own, after its imports.
"""

import json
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
import json, re, sys, time
import pandas, pyarrow
from mlcbench import load
pyarrow.set_cpu_count(2)
def memory(field):
    return 1024 * int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
path, options = sys.argv[1], json.loads(sys.argv[2])
before, wall, cpu = memory("VmRSS"), time.perf_counter(), time.process_time()
data = load(path, **options) if options else pandas.read_csv(path)
print(time.perf_counter() - wall, time.process_time() - cpu, memory("VmHWM") - before)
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


def measure(path: Path, options: dict[str, str]) -> np.ndarray:
    """The least wall seconds, CPU seconds and growth of peak memory. Without `options`, of pandas."""
    command = [sys.executable, "-c", MEASURE, str(path), json.dumps(options)]
    runs = [subprocess.run(command, capture_output=True, check=True).stdout.split() for _ in range(REPEATS)]
    return np.array(runs, float).min(axis=0)


def run() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        for name, make, labels in ("numeric", numeric, "label_*"), ("text", textual, "tags"):
            path = Path(folder, f"{name}.csv")
            pyarrow.csv.write_csv(make(np.random.default_rng(0)), path)
            size = path.stat().st_size / 1e6
            ours, peer = measure(path, {"labels": labels}), measure(path, {})
            what, note = f"Read a million-row {name} CSV", f"{size:.0f} MB"
            yield Comparison(f"{what}, wall time", ours[0], peer[0], "pandas", 1, note=note)
            yield Comparison(f"{what}, CPU time", ours[1], peer[1], "pandas", note=note)
            limit = f"{MEMORY_FACTOR} times the file"
            note = f"pandas: {peer[2] / 1e6:.0f} MB"
            yield Comparison(f"{what}, peak memory", ours[2] / 1e6, MEMORY_FACTOR * size, limit, 1, "MB", note)
