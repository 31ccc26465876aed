import os
import shlex
import sys
from functools import cache
from pathlib import Path

# A checkout runs its own sources, whichever copy of the package is installed.
SOURCES = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parents[1] / "src"
if SOURCES.is_dir():
    sys.path.insert(0, str(SOURCES))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(SOURCES), os.environ.get("PYTHONPATH")]))

from mlcbench.paths import PACKAGE
from mlcbench.study.launch import Launch

launch = Launch(workflow, config)
schedule = launch.schedule
# The planner decides which results still hold (see docs/architecture.md), and names an empty file under DONE
# for each job. Snakemake runs the jobs whose files are absent; one that it runs for another reason ends at once.
DONE = f"{launch.work}/done"
LOGS = f"results/{launch.study}/logs"
FIGURES = {
    "done": f"{DONE}/{schedule.figures}",
    "report": f"{schedule.results}/report.html",
    **{name: f"{schedule.results}/{name}.parquet" for name in ("metrics", "runs", "claims")},
}
# Paths go by the environment. In the command, a moved project would count as changed code.
os.environ.update(MLCBENCH_PYTHON=sys.executable, MLCBENCH_CLIENT=f"{PACKAGE}/stages/client.py")
EXECUTE = f'"$MLCBENCH_PYTHON" -I -S "$MLCBENCH_CLIENT" {shlex.quote(str(launch.orders))} {{output.done:q}} {{log:q}}'


wildcard_constraints:
    job=r"[^/]+",


def inputs_of(job):
    return [f"{DONE}/{need}" for need in launch.needs(job)]


def needs(stage):
    return lambda wildcards: inputs_of(f"{stage}/{wildcards.job}")


def requested(stage, key):
    return lambda wildcards: getattr(schedule.requests[f"{stage}/{wildcards.job}"], key)


@cache
def group_name(job):
    """Snakemake refuses a group that is left and entered again, as through `encode`, so the rest is another."""
    stage = job.partition("/")[0]
    if not schedule.requests[job].group:
        return None
    if stage == "preprocess":
        earlier = (need for need in launch.needs(job) if not need.startswith("download/"))
        if any(group_name(need) != stage for need in earlier):
            return "preprocess_later"
    return stage


def group_of(stage):
    return lambda wildcards: group_name(f"{stage}/{wildcards.job}")


def partition_of(stage):
    def partition(wildcards, input, attempt, threads):
        """A rule's own resource hides --default-resources, so a job without a GPU looks that up here."""
        request = schedule.requests[f"{stage}/{wildcards.job}"]
        if request.gpu and request.gpu_partition:
            return request.gpu_partition
        usual = (workflow.resource_settings.default_resources or {}).get("slurm_partition")
        if hasattr(usual, "evaluate"):
            facts = {"input": input, "attempt": attempt, "threads": threads, "rulename": stage}
            return usual.evaluate(wildcards, async_run=workflow.async_run, **facts).value
        return usual

    return partition
