"""docs/api.md has every public name and command, and its signatures and examples are true."""

import argparse
import inspect
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import mlcbench
from mlcbench.cli import make_parser

PAGE = (Path(__file__).parents[2] / "docs/api.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"^### `(.+?)`\n(.*?)(?=^#|\Z)", PAGE, re.MULTILINE | re.DOTALL))
EXAMPLES = "\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL))
SIGNATURES = dict(re.findall(r"\n\n    ([\w.]+)(\(.*?\))\n\n```python", PAGE, re.DOTALL))
(SUBPARSERS,) = (one for one in make_parser()._actions if isinstance(one, argparse._SubParsersAction))


@pytest.mark.parametrize("name", mlcbench.__all__)
def test_each_public_name_has_a_section_with_an_example(name):
    assert "```python" in SECTIONS[name]
    assert name in dir(mlcbench)


@pytest.mark.parametrize("command", SUBPARSERS.choices)
def test_each_command_has_a_section_with_all_its_options(command):
    shown = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", SECTIONS[f"mlcbench {command}"]))
    flags = {flag for action in SUBPARSERS.choices[command]._actions for flag in action.option_strings}
    assert {flag for flag in flags if "_" not in flag} - shown == {"-h", "--help"}


@pytest.mark.parametrize("name", SIGNATURES)
def test_each_signature_is_the_real_one(name):
    owner, _, member = name.partition(".")
    module = re.search(rf"^from (\S+) import {owner}$", EXAMPLES, re.MULTILINE)
    thing = getattr(import_module(module[1]) if module else mlcbench, owner)
    parameters = inspect.signature(getattr(thing, member) if member else thing).parameters
    plain = [one.replace(annotation=one.empty) for key, one in parameters.items() if key != "self"]
    assert " ".join(SIGNATURES[name].split()) == str(inspect.Signature(plain)).replace("<factory>", "...")


def test_the_examples_run_in_order(tmp_path):
    done = subprocess.run([sys.executable, "-c", EXAMPLES], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "results/first/report.html").is_file()
    messages = re.findall(r"print\(\w+\)  # (.*)", EXAMPLES)
    assert messages and all(message in done.stdout for message in messages)
