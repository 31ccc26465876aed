"""The installed package works in an empty folder, far from any checkout."""

import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.workflow.workspace import ROOT, Workspace

pytestmark = pytest.mark.wheel


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_a_study(source, tmp_path):
    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run(
            [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT], check=True
        )
        requirement = next(tmp_path.glob("mlcbench-*.whl"))
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin/python"]
    subprocess.run([*pip, "install", "-q", "--no-deps", requirement], check=True)
    # The dependencies come from the present environment, after the package that was just installed.
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))

    space = Workspace(tmp_path / "empty")
    (space.folder / "study.yaml").write_text("{study: s, datasets: [yeast_demo], methods: [prior, llsf]}")
    output = space.execute(
        [environment / "bin/mlcbench", "run", "study.yaml", "--verbose"], env={"PYTHONPATH": ""}
    )
    assert str(packages / "mlcbench") in output
    assert str(ROOT / "src") not in output
    assert {row["method"] for row in space.table("metrics")} == {"prior", "llsf"}
    assert (space.folder / "results/s/report.html").exists()
