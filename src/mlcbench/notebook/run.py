"""`mlcbench.run`: the workflow in a process of its own, and what it wrote."""

import os
import subprocess
import sys
from collections.abc import Mapping
from functools import cached_property
from html import escape
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from mlcbench.data.store import read_table
from mlcbench.errors import InputError
from mlcbench.notebook.study_file import write_study
from mlcbench.paths import RANKING, file_name
from mlcbench.study.command import workflow_command
from mlcbench.study.launch import REPORT
from mlcbench.study.settings import read_mapping


class Results:
    """The results of one run, which a later run does not change. docs/formats.md describes the tables.

    metrics, runs: Arrow tables.
    report: the path of the page, which is always the latest run's.
    """

    def __init__(self, report: Path) -> None:
        self.report = report
        self.metrics = read_table(report.with_name("metrics.parquet"))
        self.runs = read_table(report.with_name("runs.parquet"))
        self._predictions = pq.ParquetFile(report.with_name("predictions.parquet"))  # it may be large
        self._ranking = report.with_name(RANKING).read_text("utf-8")

    @cached_property
    def predictions(self) -> pa.Table:
        """Each tested row's labels, predictions and scores."""
        return self._predictions.read().replace_schema_metadata()

    def _outcome(self) -> str:
        statuses = self.runs["status"].value_counts().to_pylist()
        return "fits: " + ", ".join(f"{each['counts']:,} {each['values']}" for each in statuses)

    def __repr__(self) -> str:
        return f"Results({self._outcome()}; report: {os.path.relpath(self.report)})"

    def _repr_html_(self) -> str:
        link = escape(os.path.relpath(self.report))
        return f'{self._ranking}\n<p>{self._outcome().capitalize()}. Report: <a href="{link}">{link}</a></p>'


def run(study: Mapping[str, object] | str | os.PathLike[str], *options: str) -> Results:
    """Run a study as `mlcbench run` does, with the same cache, and write to `results/` in this folder.

    A fit that fails is among the results. Raises InputError if the run ends without a report.

    Args:
        study: The path of a study file, or its keys. A mapping may also list a data set from `load`, and a
            class or function in place of a method's name.
        *options: Those of the command, such as "--cores=2".
    """
    if not isinstance(study, Mapping):
        read_mapping(Path(study))
        return _run_file(Path(study), options, [])
    # Beside the user's files, as a study's paths and modules are found from its own.
    file = Path(f".{file_name(str(study.get('study')))}.yaml")
    folder = write_study(study, file)
    try:
        return _run_file(file, options, [str(folder.absolute())])
    finally:
        file.unlink(missing_ok=True)


def _run_file(file: Path, options: tuple[str, ...], modules: list[str]) -> Results:
    # Jobs import what this process can. They add the study's folder themselves, when it is safe.
    added = [path for path in map(os.path.abspath, sys.path) if path != os.getcwd()]
    added = [path for path in added if not path.startswith((f"{sys.prefix}/", f"{sys.base_prefix}/lib"))]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([*modules, *added]),
        "PYTHONIOENCODING": "utf-8",
    }
    environment["MLCBENCH_COMMAND"] = (
        "mlcbench.run, from Python" if modules else f"mlcbench.run({str(file)!r})"
    )
    environment.pop("MPLBACKEND", None)  # a notebook's own, which draws only in its kernel
    lines = []
    with subprocess.Popen(
        workflow_command(file, options),
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        assert process.stdout
        try:
            for line in process.stdout:
                print(line, end="", flush=True)
                lines.append(line.rstrip("\n"))
        except KeyboardInterrupt:
            process.communicate()  # a terminal and a notebook both interrupt the whole process group
            raise
    if reports := [line.removeprefix(REPORT) for line in lines if line.startswith(REPORT)]:
        return Results(Path(reports[-1]))
    errors = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
    raise InputError("\n".join(errors or ["the run ended without a report:", *lines[-5:]]))
