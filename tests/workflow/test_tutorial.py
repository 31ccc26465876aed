"""Runs the commands of docs/tutorial.md as they stand there."""

import csv
import re
import shutil

from tests.workflow.workspace import ROOT, Workspace, jobs_in


def test_the_tutorial_ends_with_the_right_labels(tmp_path):
    shutil.copytree(ROOT / "docs/tutorial", tmp_path, dirs_exist_ok=True)
    commands = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    assert len(commands) < 10
    outputs = [Workspace(tmp_path).shell(command) for command in commands]

    assert "results/tickets/report.html" in outputs[1].splitlines()[-1]
    refitted = [job for job in jobs_in(outputs[-2]) if job.startswith("train") and "model" not in job]
    assert {job.removesuffix(".validate") for job in refitted} == {"train tickets.my_method_RidgeTags"}
    with (tmp_path / "labelled.csv").open() as file:
        labelled = {row["id"]: set(row["labels"].split("; ")) for row in csv.DictReader(file)}
    assert labelled == {"N1": {"shipping"}, "N2": {"account", "billing"}}
