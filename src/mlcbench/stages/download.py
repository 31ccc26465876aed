"""Download: a catalogue entry's raw files, verified."""

from pathlib import Path
from typing import Any

from mlcbench.data.download import fetch


def run(job: dict[str, Any], folder: Path) -> None:
    fetch(job["name"], job["entry"], folder)
