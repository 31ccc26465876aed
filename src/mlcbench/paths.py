"""Where the shipped files and the user's code are, and how files are written safely."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries workflow/ and config/ inside the package; a checkout has them at its root.
ROOT = PACKAGE / "_bundled" if (PACKAGE / "_bundled").is_dir() else PACKAGE.parents[1]
CONFIG = ROOT / "config"
WORKFLOW = ROOT / "workflow"
SLICE = "slice"  # the folder of a slice's results, inside that of the whole study
RANKING = ".ranking.html"  # beside a report: what a notebook shows of it


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a scratch path that becomes `path` only once the block has finished."""
    if not os.path.isdir(os.path.dirname(path)):  # a study writes thousands of small files; asking is cheaper
        path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        os.replace(scratch, path)
    except BaseException:
        scratch.unlink(missing_ok=True)
        raise


def lock(folder: Path, wait: bool) -> bool:
    """Hold a folder until this process ends. A killed process leaves nothing to clean up."""
    import fcntl  # the workflow needs POSIX; the library does not

    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder / ".lock", os.O_CREAT | os.O_RDWR, 0o666)
    with suppress(OSError):  # some cluster file systems have no locks
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            return False
    return True


def add_user_code(folder: str) -> None:
    """Let `module:Class` name a file in this folder."""
    if folder not in sys.path:
        sys.path.insert(0, folder)


def file_name(name: str) -> str:
    """A name as one part of a path: separators, a leading dot and the like are percent-encoded."""
    return re.sub(r"^\.|[%/\\\x00-\x1f]", lambda match: f"%{ord(match[0]):02X}", name)


def sha256_of(path: Path) -> str:
    """The file's SHA-256, in hexadecimal."""
    with path.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()
