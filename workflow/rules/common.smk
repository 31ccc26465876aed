import os
import shlex
import sys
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
# for each job. Snakemake runs the jobs whose files are absent, and file times are ignored.
DONE = f"{launch.work}/done"
LOGS = f"results/{launch.study}/logs"
FIGURES = {
    "done": f"{DONE}/{schedule.figures}",
    "report": f"{schedule.results}/report.html",
    **{name: f"{schedule.results}/{name}.parquet" for name in ("metrics", "runs", "claims")},
}
# Spelt out, because the shell command of a module's rule cannot see the module's variables.
STAGES = shlex.join([sys.executable, "-I", "-S", f"{PACKAGE}/stages/client.py", str(launch.orders)])
EXECUTE = STAGES.replace("{", "{{").replace("}", "}}") + " {output.done:q} {log:q}"


wildcard_constraints:
    job=r"[^/]+",


def inputs_of(job):
    paths = [f"{DONE}/{need}" for need in schedule.needs[job]]
    # Snakemake would not pass a forced rerun on through an ancient file.
    return paths if launch.forced else [ancient(path) for path in paths]


def needs(stage):
    return lambda wildcards: inputs_of(f"{stage}/{wildcards.job}")


def requested(stage, key):
    return lambda wildcards: getattr(schedule.requests[f"{stage}/{wildcards.job}"], key)


def group_of(stage):
    return lambda wildcards: stage if requested(stage, "group")(wildcards) else None
