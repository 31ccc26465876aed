"""`python -m benchmarks.every_feature [PART ...]` prints the CPU seconds of everything a user waits for.

The parts are `python`, `command` and `methods` (see every_method.py). Each runs on a small synthetic input,
and on one of ten times the usual size. There are no peers and no targets: it shows which wait to mend next.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from threadpoolctl import threadpool_limits

import mlcbench
from benchmarks import every_method
from benchmarks.harness import use_one_thread
from mlcbench.data.proposal import propose_study
from mlcbench.preprocess.splits import make_folds
from mlcbench.preprocess.variants import varied
from mlcbench.registry import RESAMPLERS
from mlcbench.resample.factory import make_resampler

ROWS = 500, 50_000
LABELS, NUMBERS, WORDS = 50, 10, 20
COLUMNS = {"id": "id", "text": "body", "labels": "tags", "ignore": ["customer", "day"]}
# A quick method that tunes nothing, so that the time around it shows.
STUDY = {"study": "s", "methods": ["binary_relevance"], "preset": "authors", "split": {"folds": 3}}
VARIANTS = {"missing": 0.3, "noise": 0.1, "train_share": 0.5, "labels": 8, "commonest": 10}

Steps = Iterator[tuple[str, Callable[[], object]]]


def write_table(path: Path, rows: int) -> None:
    """Support tickets with categories, numbers and a text whose words hint at their tags."""
    rng = np.random.default_rng(rows)
    tags = (LABELS ** rng.random((rows, 3)) - 1).round().astype(int)
    words = np.minimum(rng.zipf(1.2, (rows, WORDS)), 20_000)
    words[:, :3] = np.where(rng.random(tags.shape) < 0.7, 100 + tags, words[:, :3])
    table = {
        "id": [f"T{row}" for row in range(rows)],
        "customer": rng.integers(rows // 5, size=rows),
        "day": np.datetime64("2020-01-01") + rng.integers(1000, size=rows),
        "channel": rng.choice(["mail", "phone", "chat"], rows),
        **{f"x{number}": rng.standard_normal(rows).round(4) for number in range(NUMBERS)},
        "body": [" ".join(f"w{word}" for word in document) for document in words],
        "tags": [";".join(f"tag{tag}" for tag in sorted(set(own))) for own in tags],
    }
    pyarrow.csv.write_csv(pa.table(table), path)


def python_steps() -> Steps:
    read = partial(mlcbench.load, "tickets.csv", **COLUMNS)
    yield "`load` the table", read
    yield "Propose a study, as `init` does", partial(propose_study, Path("tickets.csv"))
    data = read()
    rows = np.arange(len(data.labels))
    for name, split, options in (
        ("Five stratified folds", {"folds": 5}, {}),
        ("Five stratified folds of groups", {"folds": 5}, {"groups": rows // 5}),
        ("A stratified hold-out", {"test_share": 0.2}, {}),
        ("Four folds in time", {"kind": "time", "folds": 4}, {"times": rows}),
    ):
        yield name, partial(make_folds, data.labels, split, 0, **options)
    fold = make_folds(data.labels, {"kind": "random", "test_share": 0.2}, 0)[0]
    for key, value in VARIANTS.items():
        yield f"The variant `{key}`", partial(varied, {key: value}, data.labels, fold, 0)
    method = mlcbench.make_method("binary_relevance", preset="authors")
    yield "`fit` of `binary_relevance`", partial(method.fit, data.X, data.labels)
    prepared = method.transformed(data.X)
    for name in RESAMPLERS:
        yield f"The resampler `{name}`", partial(make_resampler(name).fit_resample, prepared, data.Y)
    model = mlcbench.Model(method, data.label_names, data.layout)
    yield "`save_model`", partial(mlcbench.save_model, model, "tickets.model")
    yield "`load_model`", partial(mlcbench.load_model, "tickets.model")
    yield "`predict`", partial(model.predict, data.X)
    scores = model.decision_function(data.X)
    yield "`score`, all metrics", partial(mlcbench.score, data.labels, scores, scores >= 0.5)
    study = STUDY | {"datasets": [data], "methods": ["prior"], "split": {"test_share": 0.2}}
    yield "`mlcbench.run` of `prior` on one split", partial(mlcbench.run, study, "--cores=1")


def command_steps() -> Steps:
    def command(line: str) -> Callable[[], object]:
        arguments = [sys.executable, "-m", "mlcbench", *line.split()]
        return partial(subprocess.run, arguments, check=True, stdout=subprocess.DEVNULL)

    def write_study(**entry: object) -> None:
        datasets = [{"name": "tickets", "path": "tickets.csv", **COLUMNS, **entry}]
        Path("s.yaml").write_text(json.dumps(STUDY | {"datasets": datasets, "save_models": True}))

    yield "`init`", command("init tickets.csv")
    write_study()
    yield "`run --dry-run`", command("run s.yaml --dry-run")
    run = command("run s.yaml --cores 1")
    yield "`run`: three folds, a saved model, the report", run
    yield "`run` again, with nothing to do", run
    Path("results/s/report.html").unlink()
    yield "`run` of only the report, with its error analysis", run
    yield "`predict`", command("predict results/s/models/tickets/binary_relevance tickets.csv -o new.csv")
    yield "`export`", command("export s.yaml -o folds")
    yield "`archive`", command("archive s.yaml -o s.zip")
    shutil.unpack_archive("s.zip", "packed")
    yield "`compare`", command(f"compare results/s {next(Path('packed').rglob('reference'))}")
    write_study(variants={"missing": [0, 0.3]})
    yield "`run` after adding a variant", run
    yield "`clean`", command("clean s.yaml")


def seconds_of(steps: Callable[[], Steps], rows: int) -> dict[str, float]:
    """Each step's CPU time, with that of the processes that it starts."""
    seconds = {}
    with tempfile.TemporaryDirectory() as folder, chdir(folder), redirect_stdout(sys.stderr):
        write_table(Path("tickets.csv"), rows)
        for name, work in steps():
            before = sum(os.times()[:4])
            work()
            seconds[name] = sum(os.times()[:4]) - before
            print(f"{rows:,} rows, {name}: {seconds[name]:.2f} s", flush=True)
    return seconds


def print_table(title: str, steps: Callable[[], Steps]) -> None:
    small, large = (seconds_of(steps, rows) for rows in ROWS)
    print(f"| {title} | {ROWS[0]:,} rows | {ROWS[1]:,} rows |\n|---|--:|--:|")
    print(
        *(f"| {name} | {small[name]:.2f} | {large[name]:.2f} |" for name in small), "", sep="\n", flush=True
    )


PARTS = {
    "python": partial(print_table, "From Python", python_steps),
    "command": partial(print_table, "The command", command_steps),
    "methods": partial(every_method.main, []),
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"unknown part {', '.join(unknown)}; choose from: {', '.join(PARTS)}")
    use_one_thread()
    threadpool_limits(1)  # NumPy is already loaded
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
