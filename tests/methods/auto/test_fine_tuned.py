"""`auto` with `fine_tune`, on a tiny random encoder."""

import numpy as np
import pytest
import yaml

from mlcbench.contract import checks
from mlcbench.contract.samples import sample
from mlcbench.errors import Declined, InputError
from mlcbench.methods.auto import auto
from mlcbench.methods.auto.auto import Auto
from mlcbench.methods.auto.fine_tuned import steady_threshold
from mlcbench.methods.neural.base import NeuralMethod
from mlcbench.methods.transformer.transformer import Transformer
from mlcbench.preprocess.encoders.pretrained import find
from mlcbench.study import tasks
from mlcbench.study.plan import make_plan
from mlcbench.study.settings import read_study

X, Y = sample("text")


@pytest.fixture
def make(tiny_encoder, monkeypatch):
    monkeypatch.setattr("mlcbench.methods.transformer.transformer.MOST_EPOCHS", 4)
    return lambda **params: Auto(fine_tune=tiny_encoder, **Auto.quick, **params)


@pytest.mark.parametrize("check", [checks.learns, checks.survives_awkward_data, checks.can_be_saved])
def test_it_keeps_the_contract(make, check):
    check(lambda: make(decide_for="macro_f1"), "mixed")


def test_one_fit_scores_groups_that_it_has_not_seen_and_only_then_learns_them(make, monkeypatch):
    texts, events = [f"{text} {row // 3}" for row, text in enumerate(X)], []
    real = dict(vars(NeuralMethod)) | dict(vars(Transformer))
    for name in "learn", "scores", "learn_further":

        def spy(self, rows, *more, name=name):
            events.append((name, {text.split()[-1] for text in getattr(rows, "X", rows)}))
            return real[name](self, rows, *more)

        monkeypatch.setattr(Transformer, name, spy)
    make().fit(texts, Y, groups=np.arange(len(X)) // 3)
    names, (first, scored, later) = zip(*events, strict=True)
    assert names == ("learn", "scores", "learn_further")
    assert (len(first), len(scored), first & scored, later) == (34, 6, set(), scored)


def test_the_transformer_supplies_what_the_other_members_cannot_read(make, monkeypatch):
    monkeypatch.setattr("mlcbench.methods.transformer.transformer.MOST_EPOCHS", 10)
    rng = np.random.default_rng(0)
    # Each word occurs once, and only its last letter tells the label.
    labels = np.eye(2, dtype=int)[rng.integers(2, size=300)]
    texts = ["".join(rng.choice(list("abcdefgh"), 7)) + "xy"[row.argmax()] for row in labels]
    plain, tuned = (each.fit(texts[:200], labels[:200]) for each in (Auto(**Auto.quick), make()))
    right = [(each.predict(texts[200:]) == labels[200:]).mean() for each in (plain, tuned)]
    assert right[0] < 0.7 < 0.95 < right[1]


@pytest.mark.parametrize("rows", [1, 2, 5])
def test_very_few_rows_are_enough(make, rows):
    assert np.isfinite(make().fit(X[:rows], Y[:rows]).predict_proba(X[:3])).all()


def test_a_threshold_for_f1_is_half_the_best_f1_of_the_known_labels():
    labels = np.array([[1, 1, 0], [1, 0, 0], [0, 0, 0], [-1, 1, 0]])
    scores = np.array([[0.9, 0.8, 0.1], [0.7, 0.6, 0.1], [0.2, 0.1, 0.1], [0.9, 0.5, 0.1]])
    assert steady_threshold(labels, scores, "micro_f1") == pytest.approx(4 / 9)
    np.testing.assert_allclose(steady_threshold(labels, scores, "macro_f1"), [2.5 / 5.7, 1.9 / 5, 4 / 9])
    assert steady_threshold(labels, scores, "hamming_loss") == pytest.approx(0.65)


def test_settings_and_data_that_it_cannot_serve(make, monkeypatch):
    assert make().fit(*sample("dense")).fine_tuned_ is None
    with pytest.raises(InputError, match="time_budget"):
        make(time_budget=5).fit(X, Y)
    with pytest.raises(InputError, match="only with fine_tune"):
        Auto(device="cuda").fit(X, Y)
    monkeypatch.setattr(auto, "RANKED_LABELS", 1)
    monkeypatch.setattr(auto, "RANKED_CELLS", 1)
    with pytest.raises(Declined, match="too many"):
        make().fit(X, Y)


def test_a_study_pins_the_model_gives_it_the_gpu_and_plans_no_second_fit(tiny_encoder, tmp_path):
    (tmp_path / "a.csv").write_text("text,tags\n" + "".join(f"{text},a;b\n" for text in X))

    def fits(name, params, **entry):
        data, method = {"path": "a.csv", "text": "text", "labels": "tags"}, {"name": name, "params": params}
        study = {"study": "s", "device": "cuda", "datasets": [data], "methods": [method | entry]}
        (file := tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
        jobs = make_plan(read_study([file]), file).jobs.values()
        own = [job for job in jobs if isinstance(job.task, tasks.Fit) and name in job.task.recipe.target]
        return {(job.task.step, job.request.gpu, *job.task.revisions.values()) for job in own}

    tuned, revision = {"fine_tune": tiny_encoder}, find(tiny_encoder).revision
    assert fits("auto", {}) == {("train", 0), ("validate", 0)}
    assert fits("auto", tuned) == fits("transformer", {"model": tiny_encoder}) == {("train", 1, revision)}
    for decision in {"rule": "held_out", "metric": "jaccard"}, {"rule": "tuned"}:
        assert ("validate", 1, revision) in fits("auto", tuned, decision=decision)
