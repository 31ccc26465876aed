import os
import sys
from pathlib import Path

# A checkout runs its own sources, whichever copy of the package is installed.
SOURCES = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parents[1] / "src"
if SOURCES.is_dir():
    sys.path.insert(0, str(SOURCES))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(SOURCES), os.environ.get("PYTHONPATH")]))

from mlcbench.study.launch import Launch

launch = Launch.from_workflow(workflow)
PYTHON = sys.executable
# A job's folder is named after a hash of its settings, code and inputs (see docs/architecture.md).
# It is therefore never out of date, and file times are ignored.
WORK = f"results/{launch.study}/work"
LOGS = f"results/{launch.study}/logs"
PLAN = str(launch.plan_file)
EXECUTE = "{PYTHON:q} -P -m mlcbench.stages {PLAN:q} {output.receipt:q} {log:q}"


wildcard_constraints:
    job=r"[^/]+",


def inputs_of(job):
    # Snakemake would not pass a forced rerun on through an ancient file.
    forced = workflow.dag_settings is not None and workflow.dag_settings.forcerun
    return job["needs"] if forced else [ancient(path) for path in job["needs"]]


def needs(stage):
    return lambda wildcards: inputs_of(launch.job(stage, wildcards.job))


def planned(stage, key):
    return lambda wildcards: launch.job(stage, wildcards.job)["resources"][key]
