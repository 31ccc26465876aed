"""A job's running account of what it has used and written, which outlives a kill."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mlcbench.cache.fingerprints import Used

JOURNAL = ".journal"  # its name in a job's folder
CHANGED = "changed"  # in place of the hash of a thing that changed while it was in use


class Output(NamedTuple):
    """A file that a job wrote. Size and time save hashing it again at every run."""

    size: int
    modified_ns: int
    digest: str


class Account(NamedTuple):
    """`inputs` has a hash of the earlier jobs' files for each fold, and under "" for those of all folds."""

    used: Used
    outputs: dict[str, Output]
    inputs: dict[str, str]


class Journal:
    """A file of JSON lines. Every process of a job appends to it, each line in one write."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()

    def append(self, **entry: object) -> None:
        """Add parts of an Account, or `own`, the dependencies that turned out to be the job's own work."""
        descriptor = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
        try:
            os.write(descriptor, json.dumps(entry).encode() + b"\n")
        finally:
            os.close(descriptor)

    def account(self) -> Account:
        """All entries together. What the job wrote itself is not among the things that it used."""
        total, own = Account({}, {}, {}), set()
        with suppress(OSError, ValueError):  # a kill can cut the last line; those before it hold
            for line in self.path.read_bytes().splitlines():
                entry = json.loads(line)
                for dependency, found in entry.get("used", {}).items():
                    if total.used.setdefault(dependency, found) != found:
                        total.used[dependency] = CHANGED
                total.outputs.update({name: Output(*file) for name, file in entry.get("outputs", {}).items()})
                total.inputs.update(entry.get("inputs", {}))
                own.update(entry.get("own", ()))
        return total._replace(used={key: found for key, found in total.used.items() if key not in own})
