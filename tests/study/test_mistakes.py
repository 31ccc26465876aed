"""A mistake in a study is found before any job, in one line that gives the key and the nearest name."""

import pytest
import yaml

from mlcbench.errors import InputError
from mlcbench.paths import CONFIG
from mlcbench.study.plan import make_plan
from mlcbench.study.settings import read_study
from tests.workflow.workspace import Workspace

GOOD = {"study": "s", "datasets": ["yeast_demo"], "methods": ["prior"]}


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def planned(study):
        (tmp_path / "study.yaml").write_text(
            study if isinstance(study, str) else yaml.safe_dump(GOOD | study)
        )
        return make_plan(read_study([tmp_path / "study.yaml"]), tmp_path / "study.yaml")

    return planned


def method(name, **entry):
    return {"methods": [{"name": name, **entry}]}


@pytest.mark.parametrize(
    ("study", "words"),
    [
        ("{study: s, dataset: [a], methods: [prior]}", ["'dataset'", "'datasets'"]),
        ("study: s\nmethods: [a]\nmethods: [b]", ["line 3", "twice"]),
        ("study: s\n\tseed: 0", ["line 2", "tab"]),
        ("", ["mapping"]),
        ({"study": "../up"}, ["study:", "letters"]),
        ({"study": "reference"}, ["another name"]),
        ({"seed": "one"}, ["seed:", "whole number"]),
        ({"rank_by": "microf1"}, ["rank_by:", "'micro_f1'"]),
        ({"claims": ["bimodel"]}, ["claims:", "'bimodal'"]),
        ({"split": {"kind": "stratifed"}}, ["split.kind:", "'stratified'"]),
        ({"split": {"kind": "given", "folds": 3}}, ["'folds'", "given"]),
        ({"decision": {"rule": "top_k"}}, ["decision:", "needs k"]),
        ({"decision": {"rule": "tuned", "metric": "micro"}}, ["decision", "'micro_f1'"]),
        ({"datasets": ["medcal"]}, ["datasets[0]:", "'medical'"]),
        ({"datasets": [{"path": "absent.arff"}]}, ["datasets[0]:", "absent.arff"]),
        ({"datasets": [{"name": "mine", "pth": "a.arff"}]}, ["'pth'", "'path'"]),
        ({"methods": ["prior", "clm"]}, ["methods[1]:", "'clml'"]),
        ({"methods": ["prior", "prior"]}, ["'prior'", "2 times"]),
        (method("clml", param={}), ["methods[0]:", "'params'"]),
        (method("clml", params={"alpah": 1}), ["'alpah'", "'alpha'"]),
        (method("clml", params={"alpha": "2^-3"}), ["alpha", "'2^-3'"]),
        (method("clml", search={"bta": [1]}), ["'beta'"]),
        (method("clml", search={"beta": 1}), ["search.beta:", "list"]),
        (method("clml", search={key: list(range(30)) for key in ("alpha", "beta", "rho")}), ["27,000"]),
        (method("clml", resample="smote"), ["'mlsmote'"]),
        (method("clml", resample={"method": "mlsmote", "kk": 3}), ["'k'"]),
        (method("clml", scale="standardise"), ["'standard'"]),
        (method("clml", resample={"method": "mlsmote", "k": 0}), ["methods[0]:", "resample: k must be"]),
        (method("clml", resample={"method": "mlsmote", "vote": "unoin"}), ["vote", "'union'"]),
        (method("mlsmote_clml", search={"resample__k": [3, 0]}), ["resample: k must be"]),
        (method("clml", params={"pca": 50}), ["pca must be a share", "not 50"]),
        (method("clml", search={"pca": [10, 50]}), ["pca must be a share", "not 10"]),
        (method("llsf", params={"alpha": -1}), ["alpha must be", "not -1"]),
        (method("bimodal_logistic", params={"solver": "newtn"}), ["solver", "'newton'"]),
        (method("binary_relevance", search={"base_params__C": [1, 0]}), ["base_params: C must be"]),
        (method("c2ae", params={"precision": "float23"}), ["precision", "'float32'"]),
        (method("c2ae", params={"device": "cude"}), ["device", "'cuda'"]),
        (method("dmlan", tokens={"max_tokens": 0}), ["tokens: max_tokens must be"]),
        (method("clml", datasets=["yeast"]), ["'yeast_demo'"]),
        (method("dmlan", tokens={"max_token": 5}), ["'max_tokens'"]),
        (method("dmlan", tokens={"vectors": "absent.txt"}), ["absent.txt"]),
        (method("absent_module:Thing"), ["absent_module.py"]),
        (method("sklearn.tree:DecisionTreeClasifier"), ["'DecisionTreeClassifier'"]),
        (method("sklearn.tree:DecisionTreeClassifier", params={"max_dept": 2}), ["'max_depth'"]),
        (method("sklearn.svm:SVC"), ["binary_relevance"]),
    ],
)
def test_the_message_names_the_cause(plan, study, words):
    with pytest.raises(InputError) as caught:
        plan(study)
    assert all(word in str(caught.value) for word in words), caught.value
    assert "\n" not in str(caught.value)


def test_the_command_prints_the_mistake_without_a_traceback(tmp_path):
    space = Workspace(tmp_path)
    (tmp_path / "broken.py").write_text("class Mine:\n  def fit(\n")
    space.study(methods=["broken:Mine"])
    output = space.run(status=1)
    assert "broken.py, line 2" in output.splitlines()[-1]
    assert len(output.splitlines()) <= 2
    assert not (tmp_path / "results").exists()


def candidates(plan):
    return next(job.task for job in plan.jobs.values() if job.task.step == "train").search.candidates


def test_a_search_starts_with_the_defaults_and_a_larger_budget_extends_it(plan):
    small, large = (candidates(plan({"methods": ["clml"], "search": {"budget": n}})) for n in (4, 9))
    assert (len(small), len(large)) == (4, 9)
    assert small[0] == {}
    assert large[:4] == small


def test_a_grid_reads_exponents_as_numbers_and_does_not_repeat_the_defaults(plan):
    method = "{name: llsf, search: {rho: [1e-1, 1e-3]}}"
    study = f"{{study: s, preset: authors, datasets: [yeast_demo], methods: [{method}]}}"
    assert candidates(plan(study)) == [{}, {"rho": 0.001}]


@pytest.mark.parametrize("study", sorted(CONFIG.glob("studies/*.yaml")), ids=lambda path: path.stem)
def test_every_shipped_study_can_be_planned(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "train" in {job.task.step for job in make_plan(read_study([study]), study).jobs.values()}


def test_fits_on_larger_data_go_first(plan):
    jobs = plan({"datasets": ["yeast_demo", "delicious"], "decision": {"rule": "own"}}).jobs.values()
    small, large = (job.request.priority for job in jobs if job.task.step == "train")
    assert small < large
