"""Runs the commands of docs/tutorial.md as they stand there."""

import csv
import json
import re
import shutil

from tests.workflow.workspace import ROOT, Workspace


def test_the_tutorial_ends_with_the_right_labels(tmp_path):
    shutil.copytree(ROOT / "docs/tutorial", tmp_path, dirs_exist_ok=True)
    commands = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    assert len(commands) < 10
    outputs = [Workspace(tmp_path).shell(command) for command in commands]

    assert "results/tickets/report.html" in outputs[1].splitlines()[-1]
    plan = json.loads((tmp_path / "results/tickets/work/plan.json").read_text())
    assert not [job for job in plan["needs"] if job.startswith("train") and "~" in job], "a fit was redone"
    assert any("my_method_RidgeTags" in job for job in plan["needs"])
    with (tmp_path / "labelled.csv").open() as file:
        labelled = {row["id"]: set(row["labels"].split("; ")) for row in csv.DictReader(file)}
    assert labelled == {"N1": {"shipping"}, "N2": {"account", "billing"}}
