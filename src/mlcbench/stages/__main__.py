"""`python -m mlcbench.stages PLAN RECEIPT LOG` runs the planned job that writes that receipt."""

import json
import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from mlcbench.errors import InputError
from mlcbench.paths import add_user_code, atomic, lock
from mlcbench.registry import import_target
from mlcbench.study.fingerprint import Fingerprints


def main(plan_file: str, receipt: str, log: str) -> int:
    folder = Path(receipt).parent
    plan = json.loads(Path(plan_file).read_bytes())
    with open(os.dup(2), "w") as terminal:
        try:
            with open(log, "w") as stream:
                os.dup2(stream.fileno(), 1)
                os.dup2(stream.fileno(), 2)
            execute(plan, folder)
        except Exception as error:
            message = f"error: {error}"
            if not isinstance(error, InputError):
                message = (
                    f"error: {folder.parent.name} {folder.name}: {type(error).__name__}: {error} (see {log})"
                )
            print(message, file=terminal)
            with suppress(OSError):  # the disk may be full
                (folder / "error.txt").write_text(message)
                traceback.print_exc()
            return 1
    return 0


def execute(plan: dict[str, Any], folder: Path) -> None:
    job = plan["jobs"][folder.as_posix()]
    lock(folder, wait=True)  # a job of a killed run may still be finishing
    finished = folder / ".finished"
    # Snakemake forces a job by removing its receipt; it must then start afresh, and not resume.
    forced = finished.exists() and not Path(job["receipt"]).exists() and job["step"] != "download"
    for leftover in folder.iterdir() if forced else (folder / "error.txt", *folder.glob(".[0-9]*")):
        if leftover.is_file() and leftover.name != ".lock":
            leftover.unlink()
    if job["settings"].get("own_code"):
        add_user_code(plan["user_code"])
    elif job["step"] != "download":
        keep_pandas_out()
    if job["fingerprint"] and job["fingerprint"] != Fingerprints().code(job["modules"]):
        raise InputError("the code changed after this run started; run the study again")
    print(f"{job['step']}: {folder}", flush=True)
    run = import_target(f"mlcbench.stages.{job['step']}:run")
    failed = bool(run(job["settings"] | {"command": plan["command"]}, folder))
    files = sorted(
        name for name in os.listdir(folder) if not name.startswith(".") and not name.endswith(".log")
    )
    receipt = {"failed": failed, "files": files, "cpu_seconds": sum(os.times()[:4])}
    with atomic(Path(job["receipt"])) as scratch:
        scratch.write_text(json.dumps(receipt))
    finished.touch()


def keep_pandas_out() -> None:
    """Wherever pandas is installed, pyarrow imports it on first use, which doubles a small job's time."""

    class NoPandas:
        def find_spec(self, name: str, *_: Any) -> None:
            if name == "pandas":
                raise ModuleNotFoundError(name)

    sys.meta_path.insert(0, NoPandas())  # type: ignore[arg-type]
    import numpy as np
    import pyarrow as pa

    pa.array(np.zeros(1))
    pa.array([""])
    sys.meta_path.pop(0)


if __name__ == "__main__":
    status = main(*sys.argv[1:])
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)  # every file is closed, and unloading the libraries takes longer than many jobs
