"""Nothing is lost or passed off: slices, cleaning, a second study file, old models, damaged files."""

import os
import sys

import pyarrow.parquet as pq
import pytest
import yaml

import mlcbench
from tests.workflow.workspace import ROOT, Workspace, jobs_in, own_method

COUNTED = "open('fits', 'a').write('x')"
STUDY = {"methods": ["prior", {"name": "mine", "method": "mine:Own"}], "decision": {"rule": "own"}}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("finished"))
    (space.folder / "mine.py").write_text(own_method(COUNTED))
    space.study(**STUDY, save_models=True)
    space.run()
    (space.folder / "fits").write_text("")
    return space


@pytest.fixture
def space(finished, tmp_path):
    return finished.copy_to(tmp_path)


def fits(space):
    return len((space.folder / "fits").read_text())


def test_a_slice_goes_beside_the_whole_and_says_what_it_is(space):
    results, whole = space.folder / "results/s", space.table("metrics")
    output = space.run("--config", "only={methods: [prior], folds: 1}")
    assert space.table("metrics") == whole
    assert (results / "models/a/mine").exists()
    assert pq.read_table(results / "slice/runs.parquet").num_rows == 1
    assert "1 of 2 folds" in output
    assert "1 of 2 folds" in (results / "slice/report.html").read_text()
    assert jobs_in(space.run()) == ["figures and report"]
    assert not (results / "slice").exists()


def test_a_variant_that_no_method_uses_is_not_waited_for(space):
    datasets = [{"path": "a.arff", "variants": {"missing": [0, 0.2]}}]
    space.study(datasets=datasets, methods=[{"name": "prior", "variants": [""]}], decision={"rule": "own"})
    assert jobs_in(space.run()) == ["figures and report"]


def test_clean_keeps_the_work_behind_the_results_on_disk(space):
    space.run("--config", "seed=1")
    space.study(**STUDY, seed=2)
    before = set(space.folder.glob("results/s/work/train/*"))
    listed = space.mlcbench("clean", "study.yaml", "--dry-run").splitlines()
    assert set(space.folder.glob("results/s/work/train/*")) == before
    assert space.mlcbench("clean", "study.yaml").splitlines()[:-1] == listed[:-1]
    assert len(set(space.folder.glob("results/s/work/train/*"))) == len(before) / 2
    assert "Nothing to be done" in space.run("--config", "seed=1", "save_models=true")


def test_a_second_file_of_the_same_name_is_refused_but_a_renamed_one_is_not(space):
    (space.folder / "other.yaml").write_text("{study: s, datasets: [{path: a.arff}], methods: [prior]}")
    assert "results of another file, study.yaml" in space.mlcbench("run", "other.yaml", status=1)
    (space.folder / "study.yaml").rename(space.folder / "renamed.yaml")
    assert jobs_in(space.mlcbench("run", "renamed.yaml", "--verbose")) == ["figures and report"]


def test_a_new_rule_refits_no_model_and_a_model_that_no_longer_matches_leaves(space):
    space.study(
        **STUDY | {"methods": STUDY["methods"][1:], "decision": {"rule": "top_k", "k": 2}}, save_models=True
    )
    space.run()
    assert fits(space) == 0
    model = mlcbench.load_model(space.folder / "results/s/models/a/mine", code=space.folder)
    assert set(model.predict(mlcbench.load(space.folder / "a.arff").X).sum(axis=1)) == {2}
    assert (model.origin.study, model.origin.dataset) == ("s", "a")
    assert os.listdir(space.folder / "results/s/models/a") == ["mine"]
    assert (space.folder / "results/s/outdated_models/a/prior").exists()


@pytest.mark.parametrize(
    ("damage", "refits"),
    [
        ({"work/*/a.read.*/profile.parquet": None, "work/*/a.split.*/receipt.json": 0}, 0),
        (
            {
                "work/train/a.mine_Own.*/scores-r0f1.parquet": 100,
                "work/evaluate/a.prior.*/metrics.parquet": 9,
            },
            1,
        ),
        ({"work/train/a.mine_Own.????????????????/receipt.json": 20}, 2),
        ({"labels.parquet": 50, "report.html": 500, "models/a/mine": 8, "tables/*.csv": None}, 0),
        ({"work/done/*/*": None}, 0),
    ],
    ids=["inputs", "one fold", "receipt", "results", "tokens"],
)
def test_a_cut_or_deleted_file_is_rebuilt_with_the_fewest_fits(space, damage, refits):
    results, metrics = space.folder / "results/s", space.table("metrics")
    sizes = {path: size for pattern, size in damage.items() for path in results.glob(pattern)}
    assert len(sizes) >= len(damage)
    for path, size in sizes.items():
        path.unlink() if size is None else os.truncate(path, size)
    space.run()
    assert all(path.stat().st_size > (size or -1) for path, size in sizes.items())
    assert (fits(space), space.table("metrics")) == (refits, metrics)


def test_one_failed_fold_refits_one_fold(tmp_path):
    space = Workspace(tmp_path)
    (tmp_path / "mine.py").write_text(own_method(COUNTED, "assert len(open('fits').read()) != 2"))
    space.study(**STUDY, split={"folds": 4})
    space.run(status=1)
    space.run()
    assert fits(space) == 5


def test_another_workflow_can_use_it_as_a_module(tmp_path):
    space = Workspace(tmp_path)
    space.study()
    (tmp_path / "config").mkdir()
    study = "study: s\ndatasets: [{path: ../a.arff}]\nmethods: [{name: llsf, params: {alpha: 1e-3}}]"
    (tmp_path / "config/config.yaml").write_text(study)
    (tmp_path / "Snakefile").write_text(
        'configfile: "config/config.yaml"\n'
        f'module bench:\n    snakefile: "{ROOT}/workflow/Snakefile"\n    config: config\n'
        "use rule * from bench\n"
    )
    command = [sys.executable, "-m", "snakemake", "--cores", "1"]
    assert "train a.llsf" in jobs_in(space.execute([*command, "--dry-run"]))
    assert not (tmp_path / "results").exists()
    assert "results/s/report.html" in space.execute(command)
    llsf = next(row for row in space.table("runs") if row["method"] == "llsf")
    assert yaml.safe_load(llsf["parameters"])["alpha"] == 0.001
    assert "Nothing to be done" in space.execute(command)
