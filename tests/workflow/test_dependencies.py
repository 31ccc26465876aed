"""A cached score is redone when anything that its method really used has changed, and only then."""

import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.workflow.workspace import ROOT, Workspace, own_method


def in_spawned_worker(expression, names="{}"):
    pool = "ProcessPoolExecutor(1, importlib.import_module('multiprocessing').get_context('spawn'))"
    return f"{pool}.submit(eval, {expression!r}, {names}).result()"


# How each method comes by the sign of its scores.
SIGNS = {
    "param_file": "float(open(self.where).read())",
    "param_folder": "pq.read_table(self.where + '/part')['sign'][0].as_py()",
    "opens": "float(open('sign' + '_' + 'file').read())",
    "native": "pq.read_table('sign.parquet')['sign'][0].as_py()",
    "variable": "float(os.environ['SIGN_OF_SCORES'])",
    "by_name": "importlib.import_module('hel' + 'per').SIGN",
    "appears": "-1 if os.path.exists('reverse' + '_it') else 1",
    "vanishes": "1 if os.path.exists('keep' + '_it') else -1",
    "updatable": "float(open('for_' + 'update', 'r+').read())",
    "copied": (
        "float(open(importlib.import_module('shutil').copy('to_' + 'copy', "
        "(scratch := importlib.import_module('tempfile').TemporaryDirectory()).name)).read()); "
        "scratch.cleanup()"
    ),
    "optional": "-1 if importlib.util.find_spec('extra') else 1",
    "listing": "-1 if os.listdir('inbox') else 1",
    "worker": "float(ProcessPoolExecutor(1).submit(Path('for_' + 'worker').read_text).result())",
    "spawned_variable": in_spawned_worker(
        "float(__import__('os').getenv(name))", "{'name': 'SIGN_OF_SCORES'}"
    ),
    "program": "float(subprocess.check_output(['sh', 'print' + '_sign']))",
    "installed": "1",
}
# Only Linux tells of files that nothing names and that Python does not open.
if sys.platform == "linux":
    SIGNS |= {
        "unnamed": "pq.read_table('un' + 'named')['sign'][0].as_py()",
        "shards": "3 - 2 * len(pq.read_table('sha' + 'rds'))",
        "program_reads": "float(subprocess.check_output(['sh', '-c', 'cat for_prog*']))",
        "on_the_path": "float(subprocess.check_output(['my' + 'tool'], env={'PATH': 'tools'}))",
        "program_seeks": "-1 if subprocess.run(['sh', '-c', 'cat rev\\\\erse_it']).returncode == 0 else 1",
        "spawned": in_spawned_worker("__import__('spawned_' + 'helper').SIGN"),
    }
UNAFFECTED = "(open('fits' + '.log', 'a').write('x'), open('fits' + '.log').read(), 1)[-1]"


def set_signs(folder, sign):
    for name in "weights", "sign_file", "for_worker", "for_update", "to_copy", "for_program":
        (folder / name).write_text(str(sign))
    for name in "tables/part", "sign.parquet", "unnamed":
        pq.write_table(pa.table({"sign": [sign]}), folder / name)
    pq.write_table(pa.table({"x": [0]}), folder / f"shards/{sign}")
    for name in "helper.py", "spawned_helper.py":
        (folder / name).write_text(f"SIGN = {sign}")
    (folder / "tools/mytool").write_text(f"#!/bin/sh\necho {sign}")
    (folder / "tools/mytool").chmod(0o755)
    (folder / "print_sign").write_text(f"echo {sign}")
    (folder / "site-packages/installed.py").write_text(own_method(f"self.sign = {sign}"))
    (folder / "keep_it").touch()
    if sign < 0:
        (folder / "keep_it").rename(folder / "reverse_it")
        (folder / "inbox/letter").touch()
        (folder / "site-packages/extra").mkdir()
        (folder / "site-packages/extra/__init__.py").touch()
    return {"SIGN_OF_SCORES": str(sign), "PYTHONPATH": f"{ROOT}/src:{folder}/site-packages"}


def test_every_way_of_reading_counts_and_a_method_s_own_log_does_not(tmp_path):
    space = Workspace(tmp_path)
    for name in "tables", "shards", "tools", "inbox", "site-packages":
        (tmp_path / name).mkdir()
    for name, sign in (SIGNS | {"unaffected": UNAFFECTED}).items():
        if name != "installed":
            (tmp_path / f"{name}.py").write_text(own_method(f"self.sign = {sign}"))
    places = {"param_file": {"where": "weights"}, "param_folder": {"where": "tables"}}
    methods = [{"name": f"{name}:Own", "params": places.get(name, {})} for name in (*SIGNS, "unaffected")]
    space.study(methods=methods, split={"test_share": 0.3}, decision={"rule": "own"})

    environment = set_signs(tmp_path, 1)
    space.run(env=environment)
    before = {name: space.scores(f"a.{name}_Own") for name in SIGNS}
    assert "Nothing to be done" in space.run(env=environment | {"SOMETHING_ELSE": "new"})

    space.run(env=set_signs(tmp_path, -1))
    stale = [name for name in SIGNS if not np.array_equal(space.scores(f"a.{name}_Own"), -before[name])]
    assert stale == []
    assert (tmp_path / "fits.log").read_text() == "x"


@pytest.mark.parametrize("afterwards", ["-1", "1"], ids=["kept", "put back"])
def test_a_file_edited_during_a_fit_gives_no_report_and_is_not_cached(tmp_path, afterwards):
    space = Workspace(tmp_path)
    # Another program edits the file once, between the method's two readings of it.
    edit = f"if os.path.exists('edit'): os.system('rm edit; echo -1 | tee w*s; echo {afterwards} | tee w*s')"
    fit = "open(self.where).read()", edit, "self.sign = float(open(self.where).read())"
    (tmp_path / "mine.py").write_text(own_method(*fit))
    (tmp_path / "weights").write_text("1")
    (tmp_path / "edit").touch()
    method = {"name": "mine:Own", "params": {"where": "weights"}}
    space.study(methods=[method], split={"test_share": 0.3}, decision={"rule": "own"})

    assert "weights changed during this run" in space.run(status=1).splitlines()[-1]
    assert not (tmp_path / "results/s/report.html").exists()
    assert "train a.mine_Own" in space.pending()
    space.run()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who wrote a file")
def test_a_file_edited_during_a_fit_before_it_is_read_still_counts(tmp_path):
    space = Workspace(tmp_path)
    wait = "while not os.path.getsize('wei' + 'ghts'): open('waiting', 'w').close(); os.system('sleep 0.1')"
    (tmp_path / "mine.py").write_text(own_method(wait, "self.sign = float(open('wei' + 'ghts').read())"))
    (tmp_path / "weights").touch()
    space.study(methods=["mine:Own"], split={"test_share": 0.3}, decision={"rule": "own"})
    edit = ["timeout", "300", "sh", "-c", "until [ -e waiting ]; do sleep 0.1; done; echo 1 >> weights"]
    with subprocess.Popen(edit, cwd=tmp_path):
        space.run()
    (tmp_path / "weights").write_text("-1")
    assert "train a.mine_Own" in space.pending()


def test_a_path_in_params_is_relative_to_the_study_with_another_directory_and_in_a_copy(tmp_path):
    space = Workspace(tmp_path / "original")
    source = own_method("pass").replace("self.where = where", "self.sign = float(open(where).read())")
    (space.folder / "mine.py").write_text(source)
    (space.folder / "weights").write_text("1")
    space.study(methods=[{"name": "mine:Own", "params": {"where": "weights"}}], decision={"rule": "own"})
    output = space.run("--directory", "elsewhere")
    assert f"Report: {space.folder}/elsewhere/results/s/report.html" in output
    assert not (space.folder / "results").exists()

    copy = space.copy_to(tmp_path / "copy")
    assert "Nothing to be done" in copy.run("--directory", "elsewhere")
    (copy.folder / "weights").write_text("-1")
    assert "train a.mine_Own" in copy.run("--directory", "elsewhere", "--dry-run")


def test_the_order_of_views_is_part_of_a_data_set(tmp_path):
    space = Workspace(tmp_path)
    for view in "pq":
        rows = "".join(f"{row},{row % 7}.5,{'ab'[row % 2]}\n" for row in range(20))
        (tmp_path / f"{view}.csv").write_text(f"id,{view}1,tags\n{rows}")
    reads = set()
    for views in "{p: p.csv, q: q.csv}", "{q: q.csv, p: p.csv}":
        entry = f"{{name: d, views: {views}, id: id, labels: tags}}"
        (tmp_path / "study.yaml").write_text(f"{{study: s, datasets: [{entry}], methods: [cca]}}")
        reads |= {line for line in space.run("--dry-run").splitlines() if "preprocess d.read" in line}
    assert len({line.split()[-1] for line in reads}) == 2
