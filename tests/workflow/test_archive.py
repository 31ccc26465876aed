import shutil
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from mlcbench.study.belongings import SECRET_NAME, SECRET_TEXT, belongings
from mlcbench.study.plan import make_plan
from mlcbench.study.settings import read_study
from mlcbench.study.tasks import Read
from tests.workflow.workspace import Workspace, own_method, synthetic, write_arff

SECRET = "s3cr3t" * 5


def test_an_archive_reruns_elsewhere_and_holds_only_what_the_study_needs(tmp_path):
    (tmp_path / "home").mkdir()
    space = Workspace(tmp_path / "home/project")
    fit = (
        "from parts import flip",
        "self.sign = flip.FACTOR * float(Path('sign.txt').read_text())",
        "os.environ.get('MY_LOGIN')",
        "for name in '.env', 'token.txt', 'settings.json', 'link.txt', '../private.txt':",
        "    os.path.exists(name) and Path(name).read_text()",
    )
    files = {
        "own.py": own_method(*fit),
        "sign.txt": "-1",
        "parts/__init__.py": "",
        "parts/flip.py": "FACTOR = 2",
    }
    needed = {f"study/project/{name}" for name in (*files, "study.yaml")} | {"study/data/b.arff"}
    files |= dict.fromkeys((".env", "token.txt", "../private.txt", "notes.txt", "parts/unused.py"), SECRET)
    files["settings.json"] = f'{{"api_key": "{SECRET}"}}'
    for name, text in files.items():
        (space.folder / name).parent.mkdir(exist_ok=True)
        (space.folder / name).write_text(text)
    (space.folder / "link.txt").symlink_to("../private.txt")
    (tmp_path / "home/data").mkdir()
    write_arff(tmp_path / "home/data/b.arff", *synthetic())
    space.study(
        title="/",
        datasets=[{"path": "../data/b.arff"}],
        methods=["own:Own", "prior"],
        decision={"rule": "own"},
    )

    command = [sys.executable, "-m", "mlcbench", "archive", "study.yaml", "-o", "../../s.zip"]
    login = {"MY_LOGIN": SECRET}
    assert "run it first" in space.execute(command, status=1)
    space.run(env=login)
    assert space.execute(command, env=login).count("Left out") == 5
    with zipfile.ZipFile(tmp_path / "s.zip") as packed:
        assert {name for name in packed.namelist() if name.startswith("study/")} == needed
        everything = b"".join(map(packed.read, packed.namelist()))
        assert SECRET.encode() not in everything and str(tmp_path).encode() not in everything
        assert b"numpy==" in packed.read("requirements.txt") and b"MY_LOGIN" in packed.read("README.md")
        packed.extractall(tmp_path / "elsewhere")

    metrics = space.table("metrics")
    shutil.rmtree(tmp_path / "home")
    readme = (tmp_path / "elsewhere/README.md").read_text().splitlines()
    script = [line for line in readme if line.startswith("    ") and "pip install" not in line]
    assert "reproduces" in Workspace(tmp_path / "elsewhere").shell("\n".join(script))
    assert metrics and Workspace(tmp_path / "elsewhere/study/project").table("metrics") == metrics


def test_optional_data_from_a_mirror_and_hidden_files_among_data_stay_out(tmp_path, monkeypatch):
    space = Workspace(tmp_path / "project")
    (tmp_path / "mirror").mkdir()
    write_arff(tmp_path / "mirror/licensed.arff", *synthetic(seed=1))
    for name in "cats/1.png", "dogs/2.png", ".git/config":
        (space.folder / "photos" / name).parent.mkdir(parents=True)
        (space.folder / "photos" / name).touch()
    datasets = [{"path": name, "optional": True} for name in ("a.arff", "licensed.arff")]
    space.study(datasets=datasets, methods=["prior"])
    monkeypatch.chdir(space.folder)
    monkeypatch.setenv("MLCBENCH_DATA", str(tmp_path / "mirror"))
    study = read_study([file := Path("study.yaml")])
    jobs = make_plan(study, file).jobs
    read = next(job.task for job in jobs.values() if isinstance(job.task, Read))
    jobs.add(replace(read, files=[jobs.declare(Path("photos"))]), ["photos"])
    found = belongings(study, file, jobs)
    assert {path.name for path in found.packed} == {"study.yaml", "a.arff", "1.png", "2.png"}
    assert {path.name for path in found.left_out} == {"licensed.arff", "config"}


@pytest.mark.parametrize(
    "text", [f"TOKEN = '{SECRET}'", f"login('hf_{SECRET}')", "url: https://me:pw@host/x"]
)
def test_secrets_in_code_are_recognised(text):
    assert SECRET_TEXT.search(text.encode())


def test_ordinary_code_is_no_secret():
    code = b"key = first_5_rows_of_the_table(x)\ntoken = vocabulary_of_all_the_words\nhf_hub_download_all(x)"
    assert not SECRET_TEXT.search(code)
    assert not any(map(SECRET_NAME.search, ["tokens.py", "tokenizer.json", "token_model.py", "keys.txt"]))
