"""`auto` on one large data set, from the raw file to the report. It needs two idle cores."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from benchmarks.bench_small_jobs import write_synthetic
from benchmarks.bench_workflow import timed, workflow
from benchmarks.harness import Comparison

ROWS, LABELS = 30_000, 20
# One split has only two fits, the shorter of them on two thirds of the rows, so it cannot gain as much.
SPLITS = {"five folds": ({"folds": 5}, 1.7), "one split": ({"test_share": 0.2}, None)}


def run() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, rng = Path(scratch), np.random.default_rng(0)

        def seconds_and_metrics(data: dict, split: dict, cores: int) -> tuple[float, list]:
            study = {"study": "s", "datasets": [data], "methods": ["auto"], "split": split}
            (folder / "s.yaml").write_text(json.dumps(study))
            place = Path(tempfile.mkdtemp(dir=folder))
            seconds, _ = timed(workflow(folder / "s.yaml", cores=cores), place)
            return seconds, pq.read_table(place / "results/s/metrics.parquet").to_pylist()

        large = write_synthetic(folder / "large.csv", ROWS, LABELS, rng)
        seconds_and_metrics(large, {"test_share": 0.6}, 2)  # so that neither side pays for compiling
        for name, (split, target) in SPLITS.items():
            (one, expected), (two, metrics) = (seconds_and_metrics(large, split, cores) for cores in (1, 2))
            assert metrics == expected, "the metrics depend on the number of cores"
            yield Comparison(
                f"auto on {ROWS:,} synthetic rows, {name}, two cores", two, one, "one core", target
            )
