"""Removing the job folders that a study, as it now stands, does not use."""

import shutil
from pathlib import Path

from mlcbench.errors import InputError
from mlcbench.paths import lock
from mlcbench.study.plan import make_plan
from mlcbench.study.settings import Settings


def remove_unused(study: Settings) -> int:
    plans = make_plan(study), make_plan(study | {"only": {}})  # a slice does not give up the whole
    results = Path("results", study["study"])
    if not lock(results / "work", wait=False):
        raise InputError(f"the study {study['study']} is running")
    # A spent folder's receipt is what leads the plan to the retry that replaced it.
    used = {folder for plan in plans for folder in (*plan["jobs"], *plan["spent"])}
    unused = [folder for folder in (results / "work").glob("*/*") if folder.as_posix() not in used]
    for folder in unused:
        shutil.rmtree(folder)
        (results / "logs" / folder.parent.name / f"{folder.name}.log").unlink(missing_ok=True)
    return len(unused)
