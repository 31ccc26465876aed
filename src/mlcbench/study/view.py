"""What `mlcbench run` shows in place of Snakemake's log: a live view on a terminal, or else a few lines."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mlcbench.cache.receipts import read_receipt
from mlcbench.study.tally import Tally, Tracked, duration
from mlcbench.study.tasks import Fit

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.live import Live

LOGGER = "snakemake.logging"
REFRESH_SECONDS = 0.5
GRACE_SECONDS = 1.0
SHOWN_JOBS = 8
# Without a terminal, the wait between two lines doubles from the first figure to the second.
FIRST_LINE_SECONDS, LONGEST_SILENCE = 15, 600
STOPPING = ("Terminating processes", "Will exit after")
# Snakemake's words on how it starts, and on failures that have been named already.
CHATTER = (
    *(
        "Using ",
        "Assuming ",
        "host: ",
        "Building DAG",
        "Provided ",
        "Rules claiming",
        "Job stats",
        "Complete log",
    ),
    *("Exiting because", "At least one job did not", "WorkflowError:\nAt least one job", "Error in group"),
    *("RuleException:\nCalledProcessError", "Job failed, going on", "Cannot restore"),
)


class View(logging.Filter):
    """Filters Snakemake's log, and learns from it which jobs are running."""

    def __init__(self) -> None:
        super().__init__()
        self.tally: Tally | None = None
        self.errors: set[str] = set()  # those that have been shown
        self._by_number: dict[int, list[Tracked]] = {}
        self._is_stopping = False
        self._live: Live | None = None

    @staticmethod
    def installed() -> "View | None":
        """The one that this process was started with, if any."""
        return next((each for each in logging.getLogger(LOGGER).filters if isinstance(each, View)), None)

    def filter(self, record: logging.LogRecord) -> bool:
        """Until jobs run, all but chatter passes, so that listings and errors stay as they are."""
        if str(record.msg).startswith(CHATTER):
            return False
        if not self.tally:
            return True
        event, facts = str(getattr(record, "event", "")), vars(record)
        if event == "job_info" and facts["output"]:
            name = "/".join(Path(facts["output"][0]).parts[-2:])
            self._by_number[facts["jobid"]] = self.tally.start(name, time.monotonic())
        elif event in ("job_finished", "job_error"):
            for job in self._by_number.get(facts.get("job_id", facts.get("jobid", -1)), []):
                if (error := job.folder / ".error").exists():
                    self._error(error.read_text())
                elif event == "job_error" and not job.token.exists():
                    self._failed(job, facts["rule_msg"], facts["log"])
                    event = ""  # the rest of its batch never began
                elif isinstance(job.task, Fit) and (receipt := read_receipt(job.folder)) and receipt.failed:
                    self._say(f"A fit of {job.title} failed; see {job.log}")
                job.end(time.monotonic())
        elif str(record.msg).startswith(STOPPING):
            self._is_stopping = True
            self._say(f"{record.getMessage()} The same command goes on from the fits that finished.")
        elif record.levelno >= logging.WARNING:
            self._say(record.getMessage())
        return False

    @contextmanager
    def showing(self, tally: Tally) -> Iterator[None]:
        """Follow these jobs until the block ends."""
        self.tally, ended = tally, threading.Event()
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.live import Live

            console = Console(stderr=True)
            if console.is_interactive:
                self._live = Live(console=console, auto_refresh=False, transient=True)
                self._live.start()
                console.show_cursor()  # a killed run could not bring it back
        if not self._live:
            self._say(f"Running {len(tally.jobs):,} jobs, with {tally.fits()[1]:,} fits")
        watcher = threading.Thread(target=self._watch, args=(tally, ended), daemon=True)
        watcher.start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()
            if self._live:
                self._live.stop()

    def _watch(self, tally: Tally, ended: threading.Event) -> None:
        began, pause = time.monotonic(), REFRESH_SECONDS if self._live else FIRST_LINE_SECONDS
        while not ended.wait(pause):
            tally.look(now := time.monotonic())
            if self._live:
                self._live.update(_picture(tally, now, now - began), refresh=True)
            else:
                self._say("; ".join([tally.status(now), *(job.describe() for job in tally.running[:1])]))
                pause = min(2 * pause, LONGEST_SILENCE)

    def _failed(self, job: Tracked, reason: str | None, logs: list[str]) -> None:
        message = f"error: {job.describe()}: {reason or 'it did not finish'} (see {', '.join(logs)})"
        # Ctrl-C may have ended it, of which Snakemake hears a moment later.
        threading.Timer(GRACE_SECONDS, self._error, [message]).start()

    def _error(self, message: str) -> None:
        if message not in self.errors and not self._is_stopping:
            self.errors.add(message)
            self._say(message)

    def _say(self, text: str) -> None:
        text = "\n".join(map(_printable, text.splitlines()))
        if self._live:
            self._live.console.out(text, highlight=False)
        else:
            with suppress(OSError):  # the reader of a pipe may have gone
                print(text, file=sys.stderr, flush=True)


def _picture(tally: Tally, now: float, elapsed: float) -> "RenderableType":
    from rich.console import Group
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    def line(text: str, style: str) -> Text:
        return Text(_printable(text), style, no_wrap=True, overflow="ellipsis")

    (done, fits), running = tally.fits(), tally.running
    top = Table.grid(padding=(0, 1))
    top.add_row(ProgressBar(fits or 1, done, 20), line(tally.status(now), "bold"), f"({duration(elapsed)})")
    lines = [f"  {job.describe()}" for job in running[:SHOWN_JOBS]]
    lines += [f"  and {len(running) - SHOWN_JOBS} more"] * (len(running) > SHOWN_JOBS)
    return Group(top, *(line(text, "") for text in lines))


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
