"""Download: a catalogue entry's raw files, verified."""

from pathlib import Path

from mlcbench.data.download import fetch_entry
from mlcbench.study.tasks import Download


def run(task: Download, folder: Path) -> None:
    """Put the files into `folder`."""
    fetch_entry(task.entry, folder)
