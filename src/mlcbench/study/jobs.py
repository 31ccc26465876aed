"""Jobs, each in a folder that is named after everything that its result depends on."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

from mlcbench.study.fingerprint import Fingerprints, digest

Job: TypeAlias = dict[str, Any]

RECEIPT = "receipt.json"
DOWNLOADS = "results/_data"
RESOURCES = {"threads": 1, "mem_mb": 4000, "runtime": 120, "gpu": 0, "priority": 50}


class Jobs:
    """The jobs of one study, by folder."""

    def __init__(self, study: str, fingerprints: Fingerprints) -> None:
        self.work = f"results/{study}/work"
        self.fingerprints = fingerprints
        self.by_folder: dict[str, Job] = {}
        self.spent: list[str] = []

    def add(
        self,
        stage: str,
        step: str,
        label: Iterable[str],
        settings: dict[str, Any],
        *,
        inputs: dict[str, Any] | None = None,
        code: Iterable[str] = (),
        context: dict[str, Any] | None = None,
        resources: dict[str, Any] | None = None,
    ) -> str:
        """Plan a call of `run` in stages/<step>.py, and give the folder that it will write.

        `inputs` names other jobs' folders, singly or in lists. `code` lists the modules that the step
        loads by name. `context` is what the job needs that cannot change its result, such as paths.
        """
        inputs = inputs or {}
        modules = sorted({f"mlcbench.stages.{step}", *code})
        # The raw files are the same whichever code fetched them.
        fingerprint = None if stage == "download" else self.fingerprints.code(modules)
        parent = DOWNLOADS if stage == "download" else f"{self.work}/{stage}"
        prefix = ".".join(re.sub(r"[^\w=+.-]+", "_", part, flags=re.ASCII)[:40] for part in label if part)
        key = digest([step, settings, inputs, fingerprint])
        while (folder := f"{parent}/{prefix.lstrip('.-')}.{key[:16]}") not in self.by_folder:
            if stage == "figures" or not _is_spent(folder):
                break
            self.spent.append(folder)
            key = digest(key)
        sources = [
            one for value in inputs.values() for one in (value if isinstance(value, list) else [value])
        ]
        job = {
            "step": step,
            "settings": settings | inputs | (context or {}),
            "needs": [f"{source}/{RECEIPT}" for source in dict.fromkeys(sources) if source],
            "receipt": f"{folder}/{RECEIPT}",
            "modules": modules,
            "fingerprint": fingerprint,
            "resources": RESOURCES | {"group": stage} | (resources or {}),
        }
        self.by_folder.setdefault(folder, job)
        return folder


def read_receipt(folder: str | Path) -> dict[str, Any] | None:
    try:
        with open(f"{folder}/{RECEIPT}", "rb") as stream:
            return json.load(stream)
    except FileNotFoundError:
        return None


def _is_spent(folder: str) -> bool:
    """A job that recorded a failure, or has lost a file, is tried again in a new folder."""
    receipt = read_receipt(folder)
    return receipt is not None and (receipt["failed"] or not set(os.listdir(folder)) >= set(receipt["files"]))
