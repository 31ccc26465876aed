"""A folder in which tests write studies and run the real workflow."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import yaml

ROOT = Path(__file__).resolve().parents[2]
STAGES = "download|preprocess|resample|train|evaluate|figures"
OWN_METHOD = """
import importlib, os, subprocess
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
import pyarrow.parquet as pq

class Own:
    sign = 1

    def __init__(self, where=None):
        self.where = where

    def fit(self, X, Y):
        {fit}
        return self

    def decision_function(self, X):
        return self.sign * X[:, ::2]
"""


def synthetic(rows=60, seed=0):
    rng = np.random.default_rng(seed)
    Y = (rng.random((rows, 4)) < [0.6, 0.4, 0.3, 0.12]).astype(int)
    return (np.repeat(Y, 2, axis=1) + rng.standard_normal((rows, 8))).round(3), Y


def write_arff(path, X, Y):
    lines = [f"@relation 'synthetic: -C {Y.shape[1]}'"]
    lines += [f"@attribute y{j} {{0,1}}" for j in range(Y.shape[1])]
    lines += [f"@attribute x{j} numeric" for j in range(X.shape[1])]
    lines += ["@data", *(",".join(map(str, [*y, *x])) for x, y in zip(X, Y, strict=True))]
    path.write_text("\n".join(lines) + "\n")


def own_method(*fit):
    """The source of a class `Own`, whose `fit` runs these lines. They may set the sign of its scores."""
    return OWN_METHOD.format(fit="\n        ".join(fit))


@dataclass
class Workspace:
    folder: Path
    checkout: bool = False

    def __post_init__(self):
        self.folder.mkdir(exist_ok=True)
        if self.checkout and not (self.folder / "src").exists():
            for name in ("src", "workflow", "config", "profiles"):
                shutil.copytree(ROOT / name, self.folder / name)
            shutil.copy(ROOT / "Snakefile", self.folder)

    def copy_to(self, folder):
        shutil.copytree(self.folder, folder, dirs_exist_ok=True)
        return Workspace(folder, self.checkout)

    def study(self, **settings):
        defaults = {"study": "s", "datasets": [{"path": "a.arff"}], "split": {"folds": 2}}
        (self.folder / "study.yaml").write_text(yaml.safe_dump(defaults | settings))
        if not (self.folder / "a.arff").exists():
            write_arff(self.folder / "a.arff", *synthetic())

    def command(self, *options):
        if self.checkout:
            return [sys.executable, "-m", "snakemake", "--cores", "1", *options, "--configfile", "study.yaml"]
        return [sys.executable, "-m", "mlcbench", "run", "study.yaml", "--verbose", "--cores", "1", *options]

    def execute(self, command, status=0, **options):
        environment = os.environ | {"MLCBENCH_DATA": ""} | options.pop("env", {})
        finished = subprocess.run(
            command,
            cwd=self.folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )
        assert finished.returncode == status, finished.stdout
        return finished.stdout

    def run(self, *options, status=0, **keywords):
        return self.execute(self.command(*options), status, **keywords)

    def mlcbench(self, *arguments, status=0):
        return self.execute([sys.executable, "-m", "mlcbench", *arguments], status)

    def shell(self, script):
        """Run commands as a user would type them."""
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        return self.execute(["bash", "-ec", script], env={"PATH": path})

    def pending(self):
        """The jobs that Snakemake would run, without their hashes."""
        return jobs_in(self.run("--dry-run"))

    def table(self, name):
        return pq.read_table(self.folder / "results" / "s" / f"{name}.parquet").to_pylist()

    def scores(self, job, fold=0):
        """The newest scores that a train job, such as `a.clml`, wrote."""
        pattern = f"results/s/work/train/{job}.{'?' * 16}/scores-r0f{fold}.parquet"
        newest = max(self.folder.glob(pattern), key=lambda path: path.stat().st_mtime_ns)
        return np.array(pq.read_table(newest)["scores"].to_pylist())


def jobs_in(output):
    found = re.findall(
        rf"^ *Job \d+: ((?:{STAGES}) .*?)(?:\.[0-9a-f]{{16}}(?:~\d+)?)?$", output, re.MULTILINE
    )
    return sorted(found)
