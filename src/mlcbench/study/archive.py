"""`mlcbench archive`: a zip file from which someone else can run a study again, and check the results."""

import os
import platform
import shlex
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from mlcbench import __version__
from mlcbench.errors import InputError
from mlcbench.paths import atomic, sha256_of
from mlcbench.study.belongings import Belongings, belongings
from mlcbench.study.jobs import Jobs
from mlcbench.study.plan import make_plan
from mlcbench.study.settings import read_study
from mlcbench.study.tasks import Download

TABLES = ("metrics.parquet", "runs.parquet", "claims.parquet")  # what `mlcbench compare` reads
README = """# The study {name}

It was run with mlcbench {version} on Python {python}. mlcbench is neither in this archive nor on a package
index. Get that version's source from its git repository or from the study's author, and run `pip install .`
in the source's folder. Then, in this folder:

    sha256sum --check SHA256SUMS
    pip install -r requirements.txt
    cd {folder}
    mlcbench run {file}
    mlcbench compare {results} {reference}
"""


def archive(file: Path, output: Path) -> list[str]:
    """Pack the study in `file`, whose results must be up to date, and say what went in and what did not."""
    if output.suffix.lower() != ".zip":
        raise InputError(f"{output}: the archive's name must end in .zip")
    study = read_study([file])
    plan = make_plan(study, file)
    if not plan.jobs[plan.figures].receipt:
        raise InputError(
            f"the results here are not those of {file} as it stands, or some fits failed; run it first"
        )
    found, home = belongings(study, file, plan.jobs), Path(os.path.abspath(file)).parent
    root = os.path.commonpath([home, *found.packed])
    members = {
        str("study" / place.relative_to(root)): source for place, source in sorted(found.packed.items())
    }
    members |= {f"reference/{name}": plan.publication.folder / name for name in TABLES}
    if any(output.resolve() == source.resolve() for source in members.values()):
        raise InputError(f"{output}: the study uses that file; choose another name")

    folder = "study" / home.relative_to(root)
    paths = {"folder": folder, "file": file.name, "results": f"results/{study.study}"}
    paths["reference"] = os.path.relpath("reference", folder)
    quoted = {key: shlex.quote(str(path)) for key, path in paths.items()}
    readme = README.format(name=study.study, version=__version__, python=platform.python_version(), **quoted)
    texts = {
        "README.md": "\n".join([readme, *_not_packed(found, plan.jobs)]),
        "requirements.txt": "".join(f"{pin}\n" for pin in _pins(found.libraries)),
        "SHA256SUMS": "".join(f"{sha256_of(source)}  {name}\n" for name, source in members.items()),
    }
    with (
        atomic(output) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed,
    ):
        for name, text in texts.items():
            packed.writestr(name, text)
        for name, source in members.items():
            packed.write(source, name)
    left_out = (f"Left out {path}: {reason}" for path, reason in found.left_out.items())
    return [f"{output} holds:", *(f"  {name}" for name in (*texts, *members)), *left_out]


def _pins(libraries: set[str]) -> list[str]:
    """Without local suffixes such as `+cpu`, which an index of packages does not have."""
    owners = metadata.packages_distributions()
    names = {name for package in {*libraries, "snakemake"} for name in owners.get(package, ())} - {"mlcbench"}
    return [f"{name}=={metadata.version(name).partition('+')[0]}" for name in sorted(names, key=str.lower)]


def _not_packed(found: Belongings, jobs: Jobs) -> Iterator[str]:
    """Parts of the README. They name no folder, which could give away the author."""
    downloads = [
        f"`{name}`, SHA-256 {sha256_of(Path(folder, name))}"
        for folder, job in jobs.items()
        if isinstance(job.task, Download)
        for name in job.task.checksums
    ]
    for heading, items in {
        "Files of the catalogue, which mlcbench finds or downloads": downloads,
        "Files that were used but not packed": [f"`{p.name}`: {why}" for p, why in found.left_out.items()],
        "Environment variables that the study's own code read": [f"`{n}`" for n in sorted(found.variables)],
    }.items():
        if items:
            yield f"## {heading}\n\n" + "".join(f"- {item}\n" for item in items)
