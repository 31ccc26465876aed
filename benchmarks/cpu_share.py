"""`python -m benchmarks.cpu_share STUDY [options]` runs a study that has no cache yet, and prints the share
of all its CPU time that was spent tuning, fitting and predicting."""

import os
import subprocess
import sys
from pathlib import Path

from mlcbench.data.store import read_table
from mlcbench.validation import read_yaml


def seconds_in_methods(work: Path) -> float:
    return sum(read_table(path)["cpu_seconds"][0].as_py() or 0 for path in work.glob("train/*/run-*.parquet"))


if __name__ == "__main__":
    work = Path("results", read_yaml(Path(sys.argv[1]))["study"], "work")
    if work.exists():
        sys.exit(f"{work} exists, so part of the study would not run")
    subprocess.run([sys.executable, "-m", "mlcbench", "run", *sys.argv[1:]], check=True)
    total = os.times().children_user + os.times().children_system
    inside = seconds_in_methods(work)
    print(f"{inside:,.0f} of {total:,.0f} CPU seconds inside the methods: {inside / total:.1%}")
