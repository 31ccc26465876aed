"""The `mlcbench` command. Each subcommand imports only what it needs."""

import argparse
import io
import os
import shlex
import sys
from pathlib import Path
from typing import Any

from mlcbench import __version__
from mlcbench.data.arguments import DATA_OPTIONS, FILE_OPTIONS, add_options
from mlcbench.errors import Declined, InputError
from mlcbench.paths import CONFIG, SLICE, add_user_code


def run(study: Path, options: list[str], verbose: bool) -> None:
    """Run a study. Further options go to Snakemake; --slurm takes the shipped Slurm profile."""
    from mlcbench.study.command import workflow_command
    from mlcbench.study.settings import read_mapping

    read_mapping(study)  # for a syntax error, Snakemake's own message would not name the line
    os.environ["MLCBENCH_COMMAND"] = shlex.join(["mlcbench", "run", str(study), *options])
    os.execv(sys.executable, workflow_command(study, [*options, *["--verbose"] * verbose]))


def init(datafile: Path, **options: object) -> None:
    """Print a study for a data file, saying what each column was taken for."""
    from mlcbench.data.proposal import propose_study

    print(propose_study(datafile, **options), end="")


def list_names() -> None:
    """List the methods, resamplers, data sets and metrics that a study may name."""
    import textwrap

    from mlcbench.data.catalogue import entries
    from mlcbench.evaluate.registry import METRICS
    from mlcbench.registry import METHODS, RESAMPLERS

    groups: dict[str, list[str]] = {}
    for name, target in METHODS.items():
        groups.setdefault(f"Methods, {target.split('.')[1].replace('_', ' ')}", []).append(name)
    groups["Resamplers"] = list(RESAMPLERS)
    for name, entry in entries().items():
        title = "Word vectors" if entry.kind == "vectors" else f"Data sets, {entry.kind}"
        groups.setdefault(title, []).append(name)
    groups["Metrics"] = list(METRICS)
    for title, names in groups.items():
        print(f"{title}:\n{textwrap.fill(' '.join(names), 100, initial_indent='  ', subsequent_indent='  ')}")


def predict(
    model: Path, datafile: Path, output: Path, code: Path | None, trust: list[str], **options: Any
) -> None:
    """Label a new file with a saved model."""
    from mlcbench.models.file import load_model
    from mlcbench.models.predictions import write_predictions

    loaded = load_model(model, code, trust)
    print(f"Wrote {write_predictions(loaded, datafile, output, **options):,} rows to {output}")
    if loaded.notice:
        print(loaded.notice)


def check(method: str) -> None:
    """Run the contract suite on a method, such as my_module:MyEstimator in this folder."""
    from mlcbench.contract.suite import report_on

    add_user_code(os.getcwd())
    sys.exit(0 if report_on(method) else 1)


def compare(results: Path, reference: Path, tolerances: Path) -> None:
    """Compare a study's results with reference results, and name each figure that moved."""
    from mlcbench.report.reproduction import compare as moved_figures
    from mlcbench.validation import read_yaml

    if (results / SLICE).is_dir():  # the latest run
        results /= SLICE
    moved = moved_figures(results, reference, read_yaml(tolerances))
    print("\n".join(moved) or f"{results} reproduces {reference}")
    sys.exit(1 if moved else 0)


def clean(study: Path, dry_run: bool) -> None:
    """Delete the cached work that neither a study nor its results on disk use."""
    from mlcbench.study.cleaning import clean as unused_work

    folders = unused_work(study, dry_run)
    print(*folders, f"{'Would remove' if dry_run else 'Removed'} {len(folders)} unused folders", sep="\n")


def export(study: Path, output: Path, format_: str) -> None:
    """Write a study's folds for another program, whose scores a `scores:` entry brings back."""
    from mlcbench.stages.export import export as write_folds

    print(*write_folds(study, output, format_), sep="\n")


def archive(study: Path, output: Path) -> None:
    """Pack a study that has been run with its own code and data, versions and checksums."""
    from mlcbench.study.archive import archive as pack

    print(*pack(study, output), sep="\n")


def make_parser() -> argparse.ArgumentParser:
    """The parser of every subcommand, each of which sets its `function`."""
    parser = argparse.ArgumentParser(
        prog="mlcbench", description="Compare multi-label classification methods."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    parsers = {}
    for name, function, paths in (
        ("run", run, ["study"]),
        ("init", init, ["datafile"]),
        ("list", list_names, []),
        ("predict", predict, ["model", "datafile"]),
        ("check", check, []),
        ("compare", compare, ["results", "reference"]),
        ("clean", clean, ["study"]),
        ("export", export, ["study"]),
        ("archive", archive, ["study"]),
    ):
        parsers[name] = commands.add_parser(name, help=function.__doc__, description=function.__doc__)
        parsers[name].set_defaults(function=function)
        for path in paths:
            parsers[name].add_argument(path, type=Path)
    parsers["run"].add_argument("--verbose", action="store_true", help="show Snakemake's own log")
    parsers["run"].add_argument("options", nargs=argparse.REMAINDER, help="such as --cores 2 or --dry-run")
    parsers["compare"].add_argument("--tolerances", type=Path, default=CONFIG / "tolerances.yaml")
    parsers["clean"].add_argument("-n", "--dry-run", action="store_true", help="only list the folders")
    parsers["export"].add_argument("-o", "--output", type=Path, required=True, help="a new folder")
    parsers["export"].add_argument(
        "--format", dest="format_", choices=("csv", "arff", "matlab"), default="csv"
    )
    parsers["archive"].add_argument("-o", "--output", type=Path, required=True, help="a .zip file")
    parsers["check"].add_argument("method")
    option = parsers["predict"].add_argument
    option("-o", "--output", type=Path, required=True, help="a .csv or .parquet file")
    option(
        "--top-k", type=int, metavar="K", help="write only the K best labels of each row, and their scores"
    )
    option("--view", help="the one view that the file holds, where its columns do not show that")
    option("--code", type=Path, help="the folder of your own method's file (default: this one)")
    trusts = "let the model run this package, or load this pretrained model"
    option("--trust", action="append", default=[], metavar="NAME", help=trusts)
    add_options(parsers["predict"], FILE_OPTIONS)
    add_options(parsers["init"], DATA_OPTIONS)
    return parser


def main() -> None:
    """The `mlcbench` command."""
    for stream in sys.stdout, sys.stderr:  # a study is UTF-8, whatever the locale
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    arguments = vars(make_parser().parse_args())
    try:
        arguments.pop("function")(**arguments)
    except (InputError, Declined, OSError) as error:
        sys.exit(f"error: {error}")
