"""Finding the cached work that neither a study nor its results on disk use."""

import shutil
from pathlib import Path

from mlcbench.cache.receipts import read_receipt
from mlcbench.errors import InputError
from mlcbench.paths import SLICE, lock
from mlcbench.study.plan import make_plan
from mlcbench.study.publications import read_record
from mlcbench.study.settings import Only, read_study

STAGES = ("preprocess", "resample", "train", "evaluate", "figures")


def clean(file: Path, dry_run: bool = False) -> list[Path]:
    """Delete the unused job folders of the study in `file`, unless `dry_run`, and list them."""
    study = read_study([file])
    results = Path("results", study.study)
    whole = study.model_copy(update={"only": Only()})  # a slice does not give up the whole
    used: set[str] = {folder for each in (study, whole) for folder in make_plan(each, file).jobs}
    # The results on disk may come from other settings, as with --config.
    used.update(
        job for record in map(read_record, (results, results / SLICE)) if record for job in record.jobs
    )
    if not dry_run and not lock(results / "work", wait=False):
        raise InputError(f"the study {study.study} is running")
    folders = sorted(folder for stage in STAGES for folder in (results / "work" / stage).glob("*/"))
    unused = [folder for folder in folders if str(folder) not in used]
    if dry_run:
        return unused
    for folder in unused:
        shutil.rmtree(folder)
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
    return unused
