"""How an algorithm says that its result is approximate: a line on the log, which a study's report repeats."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

NOTES = logging.getLogger("mlcbench.notes")


@contextmanager
def collected_notes() -> Iterator[list[str]]:
    """A list that fills with the notes that are logged within the block."""
    notes: list[str] = []

    def keep(record: logging.LogRecord) -> bool:
        notes.append(record.getMessage())
        return True

    NOTES.addFilter(keep)
    try:
        yield notes
    finally:
        NOTES.removeFilter(keep)
