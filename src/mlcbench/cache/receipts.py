"""A job folder's receipt: the account of a finished job, and the test of whether it still holds."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from mlcbench.cache.fingerprints import DIGITS, Dependency, Fingerprints, Used, digest
from mlcbench.cache.journal import Account, Output
from mlcbench.paths import atomic, sha256_of

RECEIPT = "receipt.json"


@dataclass(frozen=True)
class Receipt:
    """Written last. `outputs` are by their paths from the job's folder."""

    failed: bool  # some fit failed, and the next run tries it again
    used: str  # the name of its list of dependencies
    inputs: dict[str, str]
    outputs: dict[str, Output]
    cpu_seconds: float

    def write(self, folder: Path) -> None:
        """Write it whole or not at all."""
        with atomic(folder / RECEIPT) as scratch:
            scratch.write_text(json.dumps(vars(self)))


def read_receipt(folder: Path) -> Receipt | None:
    """None if it is absent or damaged."""
    try:
        fields = json.loads((folder / RECEIPT).read_bytes())
        outputs = {name: Output(*file) for name, file in fields.pop("outputs").items()}
        return Receipt(**fields, outputs=outputs)
    except (OSError, ValueError, TypeError, LookupError, AttributeError):
        return None


def described(folder: Path, names: Iterable[str], known: Mapping[str, Output] = {}) -> dict[str, Output]:
    """These files of a folder as they are now. Those that are still as `known` are not hashed again."""
    found = {}
    for name in names:
        status = os.stat(f"{folder}/{name}")
        state = status.st_size, status.st_mtime_ns
        is_known = name in known and known[name][:2] == state
        found[name] = known[name] if is_known else Output(*state, sha256_of(folder / name)[:DIGITS])
    return found


def damaged(folder: Path, outputs: Mapping[str, Output]) -> list[str]:
    """The files that are gone, or no longer what the job wrote."""
    found = []
    for name, output in outputs.items():
        try:
            status = os.stat(f"{folder}/{name}")
            untouched = (status.st_size, status.st_mtime_ns) == output[:2]
            if not untouched and described(folder, [name])[name].digest != output.digest:
                found.append(name)
        except OSError:
            found.append(name)
    return found


def fold_of(name: str) -> str:
    """`r0f1` for a file of repeat 0, fold 1; "" for one that concerns every fold."""
    match = re.search(r"-(r\d+f\d+)(\.|$)", name)
    return match[1] if match else ""


def input_digests(receipts: Iterable[Receipt]) -> dict[str, str]:
    """A hash of these jobs' files for each fold. A job that is redone to the same bytes changes none."""
    by_fold: dict[str, list[str]] = {"": []}
    for receipt in receipts:
        for name, output in sorted(receipt.outputs.items()):
            by_fold.setdefault(fold_of(name), []).append(output.digest)
    return {fold: digest(" ".join(digests)) for fold, digests in by_fold.items()}


class DependencyLists:
    """The lists of what jobs used, kept in `folder`. They are long and mostly alike, so each stands once."""

    def __init__(self, folder: Path, fingerprints: Fingerprints) -> None:
        self.folder, self.fingerprints = folder, fingerprints
        self._now: Used = {}
        self._changes: dict[str, list[Dependency]] = {}

    def store(self, used: Used) -> str:
        """Keep a list, and give its name."""
        text = json.dumps(used, sort_keys=True)
        if self.read(name := digest(text)) is None:
            with atomic(self.folder / name) as scratch:
                scratch.write_text(text)
        return name

    def read(self, name: str) -> Used | None:
        """None if the list is absent or damaged."""
        try:  # downloads depend on nothing, and serve studies that never stored their list
            text = "{}" if name == digest("{}") else (self.folder / name).read_text()
        except (OSError, ValueError):
            return None
        return json.loads(text) if digest(text) == name else None

    def changes(self, used: Used | None) -> list[Dependency]:
        """The dependencies that are no longer as they were. Each is looked at once."""
        if used is None:
            return ["list:"]
        self._now |= {key: self.fingerprints.current(key) for key in used.keys() - self._now.keys()}
        return [dependency for dependency, found in used.items() if self._now[dependency] != found]

    def changes_in(self, name: str) -> list[Dependency]:
        """`changes` for a stored list."""
        if name not in self._changes:
            self._changes[name] = self.changes(self.read(name))
        return self._changes[name]

    def account(self, receipt: Receipt | None) -> Account | None:
        """A receipt with its list read, or None if either is lost."""
        used = self.read(receipt.used) if receipt else None
        return Account(used, receipt.outputs, receipt.inputs) if receipt and used is not None else None

    def still_holds(self, folder: Path, receipt: Receipt, inputs: Mapping[str, str]) -> bool:
        """Whether running the job again, on inputs with these hashes, would give what it gave."""
        if receipt.failed or receipt.inputs != inputs:
            return False
        return not self.changes_in(receipt.used) and not damaged(folder, receipt.outputs)
