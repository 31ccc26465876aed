"""One run of Snakemake on a study: what the Snakefile asks for before, during and after it."""

import atexit
import gc
import json
import logging
import os
import pickle
import shlex
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NoReturn

from mlcbench import progress
from mlcbench.cache.receipts import read_receipt
from mlcbench.errors import InputError, at
from mlcbench.paths import atomic, lock
from mlcbench.study.batches import batches
from mlcbench.study.fork_server import fork_server
from mlcbench.study.jobs import Job, Request
from mlcbench.study.plan import Plan, make_plan
from mlcbench.study.settings import DEMO, Study, read_study
from mlcbench.study.tally import Tally
from mlcbench.study.tasks import Order, Orders
from mlcbench.study.view import LOGGER, View
from mlcbench.validation import as_if_read, validated

LISTINGS = {"--dag", "--rulegraph", "--filegraph", "--d3dag"}  # their standard output must stay as it is
REPORT = "Report: "  # begins the line that names it
NO_REPORT = "The other jobs have finished. The report waits for the next run."


@dataclass(frozen=True)
class Schedule:
    """What Snakemake must know of a plan. Jobs go by `<stage>/<name>`; `results` is where the report goes.

    batches: the tasks of each job that does more, or other, than the one of its own name.
    """

    needs: dict[str, list[str]]
    requests: dict[str, Request]
    batches: dict[str, list[str]]
    figures: str
    results: str


class Launch:
    """Plans the study that `workflow` was given: by --configfile, as a module's `config`, or the demo."""

    def __init__(self, workflow: Any, config: Mapping[str, object]) -> None:
        self.workflow, is_module = workflow, not workflow.modifier.is_main_snakefile()
        self.is_module = is_module
        gc.freeze()  # or each collection, and the exit, goes through all that Snakemake has imported
        self.started, self.services = False, ExitStack()
        self.view = View.installed()
        if self.view and workflow.output_settings.dryrun:
            logging.getLogger(LOGGER).removeFilter(self.view)
        try:
            study, self.file = _study_of_module(workflow, config) if is_module else _study_of(workflow)
            self.study, self.work = study.study, Path("results", study.study, "work")
            self.orders = self.work / "orders.pickle"
            if not workflow.is_main_process:
                # A cluster job follows the plan that submitted it, whatever has been edited since.
                self.schedule = validated(Schedule, json.loads((self.work / "plan.json").read_bytes()))
                self.started = True
                return
            command = os.environ.get("MLCBENCH_COMMAND") or shlex.join(["snakemake", *sys.argv[1:]])
            self.plan = make_plan(study, self.file, command)
        except InputError as error:
            _stop(f"error: {error}")
        resources = workflow.resource_settings
        self.cores = None if resources.nodes else resources.cores or 1  # None on a cluster
        self.schedule = _schedule_of(self.plan, self.cores)
        atexit.register(self._end, Path.cwd())
        logging.getLogger(LOGGER).addFilter(_is_news)

    def needs(self, job: str) -> list[str]:
        """The jobs before this one, which Snakemake asks for as it builds its graph."""
        if self.is_module and not self.workflow.output_settings.dryrun:  # its `onstart` is never called
            self.begin()
        return self.schedule.needs[job]

    def _is_forced(self, job: Job) -> bool:
        """Its rule is forced; or, as it has nothing to do otherwise, it can only run after a forced one."""
        dag = self.workflow.dag_settings
        return (
            dag.forceall
            or job.task.stage in dag.forcerun
            or bool(job.receipt and (dag.forcerun or dag.forcetargets))
        )

    def begin(self, is_local: bool = False) -> None:
        """Take the study's lock, and write down what each job is to do; `is_local` if all run here."""
        if self.started:
            return
        jobs = self.plan.jobs
        by_job = {
            job.key: pickle.dumps(Order(job.task, Path(folder), job.needs, self._is_forced(job)))
            for folder, job in jobs.items()
        }
        search_path, environment = jobs.fingerprints.search_path, dict(jobs.fingerprints.environment)
        study_folder = str(self.file.absolute().parent)
        orders = Orders(
            by_job,
            self.schedule.batches,
            self.work,
            study_folder,
            search_path,
            environment,
            is_watched=bool(self.view),
            cores_per_fit=self.plan.cores_per_fit(self.cores or 1) if is_local else 1,
        )
        try:
            if not lock(self.work, wait=False):
                _stop(f"error: the study {self.study} is already running in this folder")
            for folder in jobs:
                for name in ".error", progress.FILE:
                    Path(folder, name).unlink(missing_ok=True)
            with atomic(self.orders) as scratch:
                scratch.write_bytes(pickle.dumps(orders))
            with atomic(self.work / "plan.json") as scratch:
                scratch.write_text(json.dumps(asdict(self.schedule)))
        except OSError as error:
            _stop(f"error: cannot write to results/{self.study}: {error.strerror}")
        self.started = True
        if is_local:
            with suppress(OSError):  # jobs can do without it
                self.services.enter_context(fork_server())
        if self.view:
            self.services.enter_context(self.view.showing(Tally(self.plan, self.schedule.batches)))

    def _end(self, working_folder: Path) -> None:
        """Say how it went. Failed fits are results, so there is a report; but the exit status shows them."""
        os.chdir(working_folder)  # Snakemake has left that of --directory by now
        self.services.close()
        errors = []
        for folder in self.plan.jobs if self.started else ():
            with suppress(OSError):
                errors.append(Path(folder, ".error").read_text())
        if self.view and self.view.errors:
            errors = [*(error for error in errors if error not in self.view.errors), NO_REPORT]
        if errors:
            _stop("\n".join(dict.fromkeys(errors)))
        receipt = read_receipt(Path(self.plan.figures))
        if (
            receipt
            and (self.work / "done" / self.schedule.figures).exists()
            and LISTINGS.isdisjoint(sys.argv)
        ):
            summary = Path(self.plan.figures, "summary.txt").read_text().strip()
            print(
                f"\n{summary}\n\n{REPORT}{Path(self.schedule.results, 'report.html').absolute()}", flush=True
            )
            if receipt.failed:
                _stop("error: some fits failed. The report names them, and the next run tries them again.")


def _study_of(workflow: Any) -> tuple[Study, Path]:
    """Read afresh, as Snakemake would merge one file's mappings into another's."""
    files = workflow.overwrite_configfiles or [DEMO]
    return read_study(files, workflow.config_settings.config), files[0]


def _study_of_module(workflow: Any, config: Mapping[str, object]) -> tuple[Study, Path]:
    """Its paths are relative to the first config file, or without one to the importing Snakefile."""
    if workflow.modifier.path_modifier.prefix:
        raise InputError("mlcbench writes to results/<study>, so its module takes no `prefix`")
    file = Path(next(iter(workflow.configfiles), workflow.main_snakefile))
    with at(file.name):
        return validated(Study, as_if_read(config)), file


def _schedule_of(plan: Plan, cores: int | None) -> Schedule:
    jobs, planned = plan.jobs, batches(plan.jobs, plan.publication.jobs, cores)
    doer = {folder: name for name, batch in planned.items() for folder in batch}
    keys = {name: [jobs[folder].key for folder in batch] for name, batch in planned.items()}
    return Schedule(
        needs={
            name: sorted({doer[need] for folder in batch for need in jobs[folder].needs} - {name})
            for name, batch in planned.items()
        },
        requests={name: jobs[batch[0]].request for name, batch in planned.items()},
        batches={name: batch for name, batch in keys.items() if batch != [name]},
        figures=jobs[plan.figures].key,
        results=str(plan.publication.folder),
    )


def _is_news(record: logging.LogRecord) -> bool:
    """Leave out the scheduler's chatter, and its stack for a job that has already said what went wrong."""
    return not str(record.msg).startswith(
        ("Select jobs", "Execute ", "Cannot restore", "RuleException:\nCalledProcessError")
    )


def _stop(message: str) -> NoReturn:
    # Snakemake would dress an exception as a traceback of the Snakefile.
    logging.shutdown()
    print(message, file=sys.stderr, flush=True)
    os._exit(1)
