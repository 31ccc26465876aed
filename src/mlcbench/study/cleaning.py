"""Finding the cached work that neither a study nor its results on disk use."""

import shutil
from pathlib import Path

from mlcbench.cache.receipts import read_receipt
from mlcbench.data.store import read_notes
from mlcbench.errors import InputError
from mlcbench.paths import SLICE, lock
from mlcbench.study.jobs import Job
from mlcbench.study.plan import make_plan
from mlcbench.study.pretrained import STORE
from mlcbench.study.publications import read_record
from mlcbench.study.settings import Only, read_study
from mlcbench.study.tasks import Encode

STAGES = ("preprocess", "resample", "train", "evaluate", "figures")


def clean(file: Path, dry_run: bool = False) -> list[Path]:
    """List the study's unused job folders, and vectors that no study uses; delete them unless `dry_run`."""
    study = read_study([file])
    results = Path("results", study.study)
    whole = study.model_copy(update={"only": Only()})  # a slice does not give up the whole
    planned = [job for each in (study, whole) for job in make_plan(each, file).jobs.values()]
    used: set[str] = {job.folder for job in planned}
    # The results on disk may come from other settings, as with --config.
    used.update(
        job for record in map(read_record, (results, results / SLICE)) if record for job in record.jobs
    )
    if not dry_run and not lock(results / "work", wait=False):
        raise InputError(f"the study {study.study} is running")
    folders = sorted(folder for stage in STAGES for folder in (results / "work" / stage).glob("*/"))
    unused = [folder for folder in folders if str(folder) not in used]
    stores = _unused_stores(planned, unused)
    if not dry_run:
        for folder in *unused, *stores:
            shutil.rmtree(folder)
        _remove_traces(results, folders, unused)
    return [*unused, *stores]


def _unused_stores(planned: list[Job], leaving: list[Path]) -> list[Path]:
    """The folders of encoded rows whose model no encode job of any study here uses."""
    stores = set(Path(STORE).glob("*/")) - {Path(j.task.store) for j in planned if isinstance(j.task, Encode)}
    accounted = {*leaving, *(Path(job.folder) for job in planned)}
    for folder in set(Path("results").glob("*/work/preprocess/*.encode.*")) - accounted if stores else ():
        try:
            model = "{form}.{revision}.".format_map(read_notes(next(folder.glob("*.parquet"))))
        except (StopIteration, KeyError, OSError, ValueError):
            return []  # the job is running or was interrupted, and its store is not known
        stores = {store for store in stores if not store.name.startswith(model)}
    return sorted(stores)


def _remove_traces(results: Path, folders: list[Path], unused: list[Path]) -> None:
    """Delete the logs, tokens and lists of dependencies that only the `unused` of these job folders had."""
    gone = {folder.name for folder in unused}
    lists = {receipt.used for receipt in map(read_receipt, folders) if receipt}
    tokens = [*results.glob("work/done/*/*")]
    batches = {path: Path(path.read_text()).name for path in tokens}  # that did each job
    kept = {batch for path, batch in batches.items() if path.name.partition("~")[0] not in gone}
    gone |= set(batches.values()) - kept
    for path in (*results.glob("logs/*/*.log"), *tokens):
        if path.name.removesuffix(".log").partition("~")[0] in gone:
            path.unlink()
    for path in results.glob("work/used/*"):
        if path.name not in lists:
            path.unlink()
