"""One run of Snakemake on a study: what the Snakefile asks for before, during and after it."""

import atexit
import json
import logging
import os
import shlex
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, Self

from mlcbench.errors import InputError
from mlcbench.paths import atomic, lock
from mlcbench.study.jobs import DOWNLOADS, Job, read_receipt
from mlcbench.study.plan import make_plan
from mlcbench.study.settings import DEMO, Settings, read_study


@dataclass
class Launch:
    study: str
    plan: Settings

    @classmethod
    def from_workflow(cls, workflow: Any) -> Self:
        """Plan the study that --configfile names, or the demo. A study inherits nothing from the demo."""
        try:
            study = read_study(
                workflow.overwrite_configfiles or [DEMO], workflow.config_settings.config or {}
            )
            launch = cls(study["study"], {})
            # A cluster job follows the plan that submitted it, whatever has been edited since.
            planned_here = workflow.is_main_process
            launch.plan = make_plan(study) if planned_here else json.loads(launch.plan_file.read_bytes())
        except InputError as error:
            _stop(f"error: {error}")
        if planned_here:
            if launch.lacks_a_model():
                Path(launch.figures["receipt"]).unlink(missing_ok=True)
            atexit.register(launch.show_summary)
            logging.getLogger("snakemake.logging").addFilter(_is_news)
        return launch

    @property
    def plan_file(self) -> Path:
        return Path("results", self.study, "work", "plan.json")

    @property
    def figures(self) -> Job:
        return self.plan["jobs"][self.plan["figures"]]

    def lacks_a_model(self) -> bool:
        """Whether a model that was made is gone from models/."""
        models = self.figures["settings"]["models"]
        return any(
            Path(model["folder"], "model").exists() and not Path(model["path"]).exists() for model in models
        )

    def job(self, stage: str, name: str) -> Job:
        parent = DOWNLOADS if stage == "download" else f"results/{self.study}/work/{stage}"
        return self.plan["jobs"][f"{parent}/{name}"]

    def begin(self) -> None:
        if "command" in self.plan:
            return
        self.plan["command"] = os.environ.get("MLCBENCH_COMMAND") or shlex.join(["snakemake", *sys.argv[1:]])
        try:
            if not lock(self.plan_file.parent, wait=False):
                _stop(f"error: the study {self.study} is already running in this folder")
            with atomic(self.plan_file) as scratch:
                scratch.write_text(json.dumps(self.plan))
        except OSError as error:
            _stop(f"error: cannot write to results/{self.study}: {error.strerror}")

    def succeeded(self) -> None:
        """Failed fits are results, so the report is built; but the exit status must show them."""
        receipt = read_receipt(self.plan["figures"])
        if receipt and receipt["failed"]:
            self.show_summary()
            _stop("error: some fits failed. The report names them, and the next run tries them again.")

    def failed(self) -> None:
        messages = []
        for folder in self.plan["jobs"]:
            with suppress(OSError):
                messages.append(Path(folder, "error.txt").read_text())
        _stop(
            "\n".join(dict.fromkeys(messages)) or "error: a job stopped; its message and log are named above"
        )

    def show_summary(self) -> None:
        summary = Path(self.plan["figures"], "summary.txt")
        # Listings such as --dag write to standard output and must stay as they are.
        if summary.exists() and {"--dag", "--rulegraph", "--filegraph", "--d3dag"}.isdisjoint(sys.argv):
            report = Path("results", self.study, "report.html").absolute()
            print(f"\n{summary.read_text().strip()}\n\nReport: {report}", flush=True)


def _is_news(record: logging.LogRecord) -> bool:
    """Leave out the scheduler's chatter, and its stack for a job that has already said what went wrong."""
    return not str(record.msg).startswith(("Select jobs", "Execute ", "RuleException:\nCalledProcessError"))


def _stop(message: str) -> NoReturn:
    # Snakemake would dress an exception as a traceback of the Snakefile.
    logging.shutdown()
    print(message, file=sys.stderr, flush=True)
    os._exit(1)
