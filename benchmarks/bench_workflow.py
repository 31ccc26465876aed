"""The whole workflow by the wall clock, so run it on two idle cores."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import pyarrow.parquet as pq

from benchmarks.harness import Comparison, mirrored
from mlcbench.data.catalogue import dataset_entry
from mlcbench.paths import CONFIG, WORKFLOW

SETS = [
    "delicious",
    "emotions",
    "yeast",
    "cal500",
    "medical",
    "enron",
    "genbase",
    "corel5k",
    "science",
    "education",
]
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
# A slice that one core finishes in minutes. Its jobs are shorter than the whole study's,
# which is the harder case.
SLICE = "only={datasets: [medical, enron], folds: 3}"


def timed(command: list, folder: Path, repeats: int = 1) -> tuple[float, str]:
    folder.mkdir(exist_ok=True)
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        output = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
        times.append(time.perf_counter() - start)
    return min(times), output


def workflow(study: Path, *options: str, cores: int = 2) -> list:
    return [
        *SNAKEMAKE,
        "--snakefile",
        WORKFLOW / "Snakefile",
        "--cores",
        str(cores),
        *options,
        "--configfile",
        study,
    ]


def against_a_script(folder: Path) -> Iterator[Comparison]:
    entries = [dataset_entry(name) for name in SETS]
    files = [f"{mirrored(entry.files['path'].mirror)}:{entry.shape.labels}" for entry in entries]
    study = folder / "study.yaml"
    as_the_script = {"preset": "authors", "decision": {"rule": "own"}}  # C = 1, and a cut at 0.5
    study.write_text(
        json.dumps(
            {"study": "s", "datasets": SETS, "methods": ["binary_relevance"], "split": {"folds": 5}}
            | as_the_script
        )
    )
    ours, _ = timed(workflow(study), folder)
    rows = pq.read_table(folder / "results/s/metrics.parquet").to_pylist()
    quality = mean(row["value"] for row in rows if row["metric"] == "average_precision")
    for solver in "lbfgs", "liblinear":
        peer, output = timed(
            [sys.executable, Path(__file__).with_name("plain_script.py"), solver, *files], folder
        )
        peer_quality = mean(row["average_precision"] for row in json.loads(output))
        note = f"average precision {quality:.4f} against {peer_quality:.4f}"
        yield Comparison(
            "Binary relevance on ten sets, raw files to report",
            ours,
            peer,
            f"plain script, {solver}",
            2,
            note=note,
        )


def idling(folder: Path) -> Iterator[Comparison]:
    (folder / "empty.smk").write_text("rule all:\n    input: 'empty.smk'\n")  # it has nothing to do either
    empty, _ = timed([*SNAKEMAKE, "--snakefile", "empty.smk", "--cores", "2"], folder, 5)
    nothing, _ = timed(workflow(folder / "study.yaml"), folder, 5)
    yield Comparison(
        "That study again, with nothing to do", nothing, empty, "empty Snakemake workflow", 1 / 2
    )
    dry_runs = []
    for study in sorted(CONFIG.glob("studies/*.yaml")):
        first, _ = timed(workflow(study, "--dry-run"), folder / study.stem)
        seconds, output = timed(workflow(study, "--dry-run"), folder / study.stem, 2)
        jobs = next(int(line.split()[1]) for line in output.splitlines() if line.startswith("total "))
        dry_runs.append((seconds, f"{study.stem}, {jobs:,} jobs; {first:.2f} s the first time"))
    seconds, note = max(dry_runs)
    yield Comparison(
        "Dry run of the largest study", seconds, empty, "empty Snakemake workflow", 1 / 5, note=note
    )


def two_cores(folder: Path) -> Iterator[Comparison]:
    study = CONFIG / "studies/label_specific.yaml"
    one, two = (
        timed(workflow(study, "--config", SLICE, cores=cores), folder / str(cores))[0] for cores in (1, 2)
    )
    yield Comparison("A slice of the label-specific study on two cores", two, one, "one core", 1.7)


def run() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as scratch:
        for part in against_a_script, idling, two_cores:
            yield from part(Path(scratch))
