import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

ROOT = Path(__file__).resolve().parents[1]


def bounds(lines):
    requirements = [Requirement(line) for line in lines if not line.startswith("#")]
    return {it.name: [Version(bound.version) for bound in it.specifier] for it in requirements}


def test_every_dependency_has_the_lower_bound_that_is_tested():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = project["dependencies"] + project["optional-dependencies"]["baselines"]
    assert bounds(declared) == bounds((ROOT / "requirements.lowest").read_text().splitlines())
