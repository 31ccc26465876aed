"""The command that runs the workflow on a study file."""

import sys
from collections.abc import Sequence
from pathlib import Path

from mlcbench.paths import WORKFLOW

# With any of these, the user or a profile has said how many cores to use.
PARALLELISM = ("-c", "--cores", "-j", "--jobs", "--profile", "--executor", "--slurm")
OWN_OPTIONS = {"--slurm": ["--profile", str(WORKFLOW / "profiles" / "slurm")], "--verbose": []}


def workflow_command(study: Path, options: Sequence[str]) -> list[str]:
    """All `options` but OWN_OPTIONS are Snakemake's."""
    program = "snakemake" if "--verbose" in options else "mlcbench.study"
    command = [sys.executable, "-P", "-m", program, "--snakefile", str(WORKFLOW / "Snakefile")]
    # The workflow takes a lock of its own, which ends with the process and never needs unlocking.
    command += ["--configfile", str(study), "--nolock"]
    if not any(option.startswith(PARALLELISM) for option in options):
        command += ["--cores", "all"]
    return command + [part for option in options for part in OWN_OPTIONS.get(option, [option])]
