"""Where the shipped workflow and configuration are, and how files are written safely."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries workflow/ and config/ inside the package; a checkout has them at its root.
ROOT = PACKAGE / "_bundled" if (PACKAGE / "_bundled").is_dir() else PACKAGE.parents[1]
CONFIG = ROOT / "config"
WORKFLOW = ROOT / "workflow"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a scratch path that becomes `path` only once the block has finished."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
