"""The pretrained models of a study: their revisions, and the jobs that encode its data sets with them."""

import os
from dataclasses import replace
from pathlib import Path

from mlcbench.cache.fingerprints import digest
from mlcbench.paths import PACKAGE
from mlcbench.preprocess.encoders.pretrained import Pretrained, find, name_and_revision
from mlcbench.study import tasks
from mlcbench.study.datasets import PlannedData
from mlcbench.study.jobs import Jobs, Request
from mlcbench.study.settings import Study
from mlcbench.study.tasks import Declared, Folder

STORE = "results/_encoded"
ENCODING = Request(mem_mb=8000, runtime=1440, priority=60, group=False)
# The code that decides what a row's vector is. After a change to it, rows are encoded again.
NETWORKS = ("preprocess/encoders/networks.py", "preprocess/encoders/packed.py")
CODE = {
    "text": (*NETWORKS, "preprocess/encoders/text.py", "preprocess/encoders/pretrained.py"),
    "image": (*NETWORKS, "preprocess/encoders/image.py", "data/pictures.py"),
}


def find_beside(name: str, study_folder: Path) -> Pretrained:
    """The model that a study names: a folder, relative to the study's file, or else a name on the Hub."""
    path = os.path.join(study_folder, os.path.expanduser(name))
    is_here = os.path.isdir(name_and_revision(path)[0]) or os.path.isdir(name_and_revision(name)[0])
    return find(path if is_here else name)


def declared(model: Pretrained, jobs: Jobs) -> list[Declared]:
    """The model's folder, if it is the user's own."""
    return [jobs.declare(model.folder)] if os.path.isabs(model.name) else []


def plan_encoding(data: PlannedData, form: str, model: Pretrained, study: Study, jobs: Jobs) -> Folder:
    """The job that encodes a data set's texts or images."""
    code = [jobs.fingerprints.code(str(PACKAGE / file)) for file in CODE[form]]
    task = tasks.Encode(
        data=data.folder,
        form=form,
        store=f"{STORE}/{form}.{model.revision}.{digest(repr(code))[:8]}",
        model=model.pinned,
        device=study.device,
        files=declared(model, jobs),
    )
    request = replace(
        ENCODING, gpu=int(study.device != "cpu"), **study.resources.model_dump(exclude_none=True)
    )
    return jobs.add(task, [data.name, "encode", form], request)


def revisions_in(jobs: Jobs) -> dict[str, str]:
    """The revision of each model that some job uses, by its name in the study."""
    users = (job.task for job in jobs.values() if isinstance(job.task, tasks.OnFolds))
    return {name: revision for task in users for name, revision in task.revisions.items()}
