"""The `mlcbench` command. Each subcommand imports only what it needs."""

import argparse
import os
import shlex
import sys
from pathlib import Path

from mlcbench import __version__
from mlcbench.errors import Declined, InputError
from mlcbench.paths import CONFIG, WORKFLOW, add_user_code

# With any of these, the user or a profile has said how many cores to use.
PARALLELISM = ("-c", "--cores", "-j", "--jobs", "--profile", "--executor", "--slurm")


def run(study: Path, options: list[str]) -> None:
    """Run a study. Further options go to Snakemake; --slurm takes the shipped Slurm profile."""
    from mlcbench.study.settings import read_mapping

    read_mapping(study)  # for a syntax error, Snakemake's own message would not name the line
    os.environ["MLCBENCH_COMMAND"] = shlex.join(["mlcbench", "run", str(study), *options])
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile")]
    # The workflow takes a lock of its own, which ends with the process and never needs unlocking.
    command += ["--configfile", str(study), "--nolock"]
    if not any(option.startswith(PARALLELISM) for option in options):
        command += ["--cores", "all"]
    slurm = ["--profile", str(WORKFLOW / "profiles" / "slurm")]
    os.execv(
        sys.executable,
        command + [part for option in options for part in (slurm if option == "--slurm" else [option])],
    )


def init(datafile: Path) -> None:
    """Print a study for a data file, saying what each column was taken for."""
    from mlcbench.data.proposal import propose_study

    print(propose_study(datafile), end="")


def list_names() -> None:
    """List the methods, resamplers, data sets and metrics that a study may name."""
    import textwrap

    from mlcbench.data.catalogue import catalogue
    from mlcbench.evaluate.registry import METRICS
    from mlcbench.registry import METHODS, RESAMPLERS

    groups: dict[str, list[str]] = {}
    for name, target in METHODS.items():
        groups.setdefault(f"Methods, {target.split('.')[1].replace('_', ' ')}", []).append(name)
    groups["Resamplers"] = list(RESAMPLERS)
    for name, entry in catalogue().items():
        title = (
            "Word vectors" if entry.get("kind") == "vectors" else f"Data sets, {entry.get('kind', 'tabular')}"
        )
        groups.setdefault(title, []).append(name)
    groups["Metrics"] = list(METRICS)
    for title, names in groups.items():
        print(f"{title}:\n{textwrap.fill(' '.join(names), 100, initial_indent='  ', subsequent_indent='  ')}")


def predict(model: Path, datafile: Path, output: Path, code: Path, trust: list[str]) -> None:
    """Label a new file with a saved model."""
    from mlcbench.models.file import load_model
    from mlcbench.models.predictions import write_predictions

    rows = write_predictions(load_model(model, code, trust), datafile, output)
    print(f"Wrote {rows:,} rows to {output}")


def check(method: str) -> None:
    """Run the contract suite on a method, such as my_module:MyEstimator in this folder."""
    from mlcbench.contract.suite import report_on

    add_user_code(os.getcwd())
    sys.exit(0 if report_on(method) else 1)


def compare(results: Path, reference: Path, tolerances: Path) -> None:
    """Compare a study's results with reference results, and name each figure that moved."""
    from mlcbench.report.reproduction import compare as moved_figures
    from mlcbench.study.documents import read_yaml

    moved = moved_figures(results, reference, read_yaml(tolerances))
    print("\n".join(moved) or f"{results} reproduces {reference}")
    sys.exit(1 if moved else 0)


def clean(study: Path) -> None:
    """Delete the cached work that a study no longer uses."""
    from mlcbench.study.cleaning import remove_unused
    from mlcbench.study.settings import read_study

    print(f"Removed {remove_unused(read_study([study], {}))} unused job folders")


def make_parser() -> argparse.ArgumentParser:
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
    ):
        parsers[name] = commands.add_parser(name, help=function.__doc__, description=function.__doc__)
        parsers[name].set_defaults(function=function)
        for path in paths:
            parsers[name].add_argument(path, type=Path)
    parsers["run"].add_argument("options", nargs=argparse.REMAINDER, help="such as --cores 2 or --dry-run")
    parsers["compare"].add_argument("--tolerances", type=Path, default=CONFIG / "tolerances.yaml")
    parsers["check"].add_argument("method")
    option = parsers["predict"].add_argument
    option("-o", "--output", type=Path, required=True, help="a .csv or .parquet file")
    option(
        "--code", type=Path, default=Path(), help="the folder of your own method's file (default: this one)"
    )
    option("--trust", action="append", default=[], metavar="PACKAGE", help="allow this package's classes")
    return parser


def main() -> None:
    arguments = vars(make_parser().parse_args())
    try:
        arguments.pop("function")(**arguments)
    except (InputError, Declined, OSError) as error:
        sys.exit(f"error: {error}")
