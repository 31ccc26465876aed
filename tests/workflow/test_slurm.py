"""A study on a real Slurm. Needs root and Debian's slurmctld, slurmd, slurm-client, munge and iproute2."""

import re
import sys
from pathlib import Path

import pytest

from tests.workflow.workspace import Workspace

pytestmark = pytest.mark.slurm

ON_GPU = """
from dataclasses import dataclass
from mlcbench.methods.standard.prior import Prior

@dataclass(kw_only=True, eq=False)
class OnGPU(Prior):
    device: str = "cpu"
    heavy = True
"""


def test_a_study_on_slurm_gives_the_local_metrics(tmp_path):
    local, cluster = Workspace(tmp_path / "local"), Workspace(tmp_path / "cluster")
    asks = {"name": "on_gpu:OnGPU", "resources": {"threads": 2, "mem_mb": 1234, "runtime": 7}}
    for space in local, cluster:
        (space.folder / "on_gpu.py").write_text(ON_GPU)
        space.study(methods=["prior", "llsf", "mlsmote_clml", asks], device="cuda")
    local.run()

    isolated = ["unshare", "--net", "--mount", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]
    isolated += [Path(__file__).with_name("one_machine_slurm.sh"), tmp_path / "slurm"]
    command = [sys.executable, "-m", "mlcbench", "run", "study.yaml", "--slurm", "--slurm-no-account"]
    command += ["--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2"]
    cluster.execute([*isolated, *command, "--seconds-between-status-checks", "1"], timeout=600)

    assert cluster.table("metrics") == local.table("metrics")
    submitted = (tmp_path / "slurm/jobs.txt").read_text().splitlines()
    assert all("JobState=COMPLETED" in job for job in submitted)
    assert len(submitted) < len(list(cluster.folder.glob("results/s/work/*/*/receipt.json")))
    heavy = [job for job in submitted if "TimeLimit=7 " in job]
    assert len(heavy) == 4  # in each fold, the fit and the one for its threshold
    assert all(re.search(r"Tres=cpu=2,mem=1234M", job) for job in heavy)
