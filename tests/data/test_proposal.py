import argparse
import os
import subprocess
import sys

import pytest
import yaml

import mlcbench
from mlcbench.data.arguments import DATA_OPTIONS, add_options
from mlcbench.data.proposal import propose_study
from mlcbench.data.readers.registry import OPTIONS
from mlcbench.data.sources import ROLES
from mlcbench.errors import InputError
from mlcbench.registry import import_target

TICKETS = "ticket_id,customer_id,body,hours,team,vip,tags\n" + "".join(
    f"T{n},{n % 4},no ink on floor {n},{n / 2},{'ab'[n % 2]},yes,{['bug;ui', 'bug', 'ui'][n % 3]}\n"
    for n in range(12)
)


def propose(tmp_path, content, name="my data.csv"):
    (tmp_path / name).write_text(content, "utf-8")
    text = propose_study(tmp_path / name)
    study = yaml.safe_load(text)
    entry = {key: value for key, value in study["datasets"][0].items() if key != "name"}
    return text, study, mlcbench.load(entry.pop("path"), **entry)


def test_the_study_loads_and_says_what_each_column_is(tmp_path):
    text, study, data = propose(tmp_path, TICKETS)
    assert (study["study"], study["methods"]) == ("my_data", ["auto", "binary_relevance", "prior"])
    assert data.label_names == ["bug", "ui"]
    for note in (
        *(
            "labels, listed in tags: bug, ui",
            "text: body",
            "numbers: hours",
            "yes or no: vip",
            "categories: team",
        ),
        *("identifier, not a feature: ticket_id", "in one fold: customer_id"),
    ):
        assert f"{note}\n" in text


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("id,leak,heat,x\n1,0,1,2.5\n2,1,1,3.5\n", ["leak", "heat"]),
        ("x,on,label_a,label_b\n2.5,1,0,1\n3.5,0,1,1\n", ["label_a", "label_b"]),
        ("mood,x\nsad|calm,1.5\nsad,2.5\ncalm|sad,3\n", ["calm", "sad"]),
        ("x,tags\n1.5,java spring\n2.5,java\n", ["java", "spring"]),
        ('x,no,"a: [b, #c",\x85null\n2.5,0,1,0\n3.5,1,1,0\n', ["no", "a: [b, #c", "null"]),
    ],
)
def test_labels_are_found_by_name_content_or_place(tmp_path, content, labels):
    assert propose(tmp_path, content)[2].label_names == labels


def test_names_cannot_add_keys_to_the_study(tmp_path):
    arff = "@relation 'r: -C 1'\n@attribute 'a\\ndevice: cuda' {0,1}\n@attribute x real\n@data\n1,2\n"
    assert set(propose(tmp_path, arff, "toy.arff")[1]) == {"study", "seed", "datasets", "methods", "split"}


def test_a_table_without_labels_says_what_was_looked_for(tmp_path):
    with pytest.raises(InputError, match=r"no column looks like labels.*The file has x, z"):
        propose(tmp_path, "x,z\n1.5,2\n2.5,3\n")


def columns(**named):
    rows = zip(*([cells[row % len(cells)] for row in range(30)] for cells in named.values()), strict=True)
    return "\n".join(",".join(map(str, row)) for row in [named, *rows])


X, A, B, C = [0.5, 1.5, 2.25], [0, 1], [0, 0, 1, 1, 1], [1, 0, 0, 1, 0, 1, 1]
LISTS = ["p;q", "p", "q", "r;p"]


@pytest.mark.parametrize(
    ("content", "candidates"),
    [
        (columns(a=A, b=B, x=X, c=C), "a, b .*\n  c "),
        (columns(on=A, x=X, b=B, c=C), "b, c .*\n  on "),
        (columns(x=X, vip=["yes", "no"], b=B, c=C), "b, c .*\n  vip "),
        (columns(a=A, b=B, c=C), "a, b, c "),
        (columns(x=X, mood=LISTS, b=B, c=C), "b, c .*\n  mood "),
        (columns(x=X, category=["u", "v", "w"], b=B, c=C), "b, c .*\n  category "),
        (columns(x=X, tags=LISTS, topics=["u;v", "u", "v"]), "tags .*\n  topics "),
    ],
)
def test_where_labels_and_features_look_alike_the_candidates_are_shown(tmp_path, content, candidates):
    with pytest.raises(InputError, match=f"cannot tell the labels.*\n  {candidates}.*\n.*--labels"):
        propose(tmp_path, content)


ONE_EACH = {"a": [1, 0, 0], "b": [0, 1, 0], "c": [0, 0, 1]}


@pytest.mark.parametrize(
    ("content", "doubt", "example"),
    [
        (columns(x=X, is_new=A, b=B, c=C), "'is_new' is named like a feature", "b c"),
        (columns(x1=X, x2=A, b=B, c=C), "'x2' is named like a feature", "b c"),
        (columns(x=X, fault_b=B, fault_c=C, night=A), "'night' is named like a feature", "fault_b fault_c"),
        (columns(x=X, night=A, **ONE_EACH), "'night' is never a row's only label", "a b c"),
        (columns(age=[31, 47, 52], night=A, b=B, c=C), "some may be features, like 'age'", "night b c"),
    ],
)
def test_a_yes_no_feature_beside_the_labels_is_not_taken_for_one(tmp_path, content, doubt, example):
    with pytest.raises(InputError, match=f"cannot tell the labels.*\n.*{doubt}\n.*--labels {example}$"):
        propose(tmp_path, content)


def test_flags_that_only_their_form_marks_as_labels_are_announced(tmp_path, caplog):
    for settled in columns(age=X, **ONE_EACH), columns(age=X, fault_b=B, fault_c=C), columns(age=X, b=B, c=C):
        assert propose(tmp_path, settled)[2].feature_names == ["age"]
    assert not caplog.text
    assert propose(tmp_path, columns(x1=X, a=A, b=B, c=C))[2].label_names == ["a", "b", "c"]
    assert "Only their form marks these as the labels: a, b, c" in caplog.text


@pytest.mark.parametrize("stray", [2, "ys", 0.5])
@pytest.mark.parametrize("name", "abc")
def test_a_stray_value_does_not_make_a_feature_of_a_label(tmp_path, name, stray):
    flags = {"a": A, "b": B, "c": C}
    flags[name] = [*(flags[name] * 3)[:5], stray, *flags[name] * 12]
    with pytest.raises(InputError, match=f"line 7: '{stray}' in column '{name}' is no label's value"):
        propose(tmp_path, columns(x=X, **flags))


def test_options_from_the_command_line_settle_it_and_are_written_down(tmp_path):
    (tmp_path / "t.csv").write_text(columns(**{"größe": X, "a": A, "b": B, "c": C}), "cp1252")
    parser = argparse.ArgumentParser()
    add_options(parser, DATA_OPTIONS)
    options = vars(
        parser.parse_args(["--labels", "-2", "--encoding", "cp1252", "--categorical", "a", "größe"])
    )
    assert options == {"labels": -2, "encoding": "cp1252", "categorical": ["a", "größe"]}
    entry = yaml.safe_load(propose_study(tmp_path / "t.csv", **options))["datasets"][0]
    assert options.items() <= entry.items()


def test_every_option_of_a_users_file_has_a_flag():
    formats = ("table", "two_views", "arff", "matlab", "libsvm")
    declared = {name for key in formats for name in import_target(f"mlcbench.{OPTIONS[key]}").model_fields}
    assert declared | set(ROLES) - {"path"} <= DATA_OPTIONS.keys()


def test_a_date_column_is_offered_for_a_split_in_time(tmp_path):
    text, _, _ = propose(tmp_path, columns(made=["2024-01-05", "2024-02-01"], x=X, tags=LISTS))
    assert "# split: {kind: time, column: made}" in text
    study = yaml.safe_load(propose_study(tmp_path / "my data.csv", time="made"))
    assert study["split"] == {"kind": "time", "column": "made"}


def test_a_test_file_beside_the_training_file_is_used(tmp_path):
    (tmp_path / "toy-test.csv").write_text(columns(x=X, tags=LISTS))
    _, study, data = propose(tmp_path, columns(x=X, tags=LISTS), "toy-train.csv")
    assert (study["split"], len(data.parts)) == ({"kind": "given"}, 60)


def test_a_validation_file_alone_makes_no_given_split(tmp_path):
    (tmp_path / "toy-dev.csv").write_text(columns(x=X, tags=LISTS))
    _, study, data = propose(tmp_path, columns(x=X, tags=LISTS), "toy-train.csv")
    assert (study["split"]["kind"], len(data.parts)) == ("stratified", 60)


def test_init_runs_under_an_ascii_locale(tmp_path):
    (tmp_path / "ä.csv").write_text("größe,tags\n1.5,é;ü\n2.5,é\n", "utf-8")
    plain = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    command = [sys.executable, "-c", "from mlcbench.cli import main; main()", "init", "ä.csv"]
    done = subprocess.run([*command, "--categorical", "größe"], cwd=tmp_path, env=plain, capture_output=True)
    entry = yaml.safe_load(done.stdout)["datasets"][0]
    assert (entry["path"], entry["categorical"], entry["labels"]) == ("ä.csv", "größe", "tags")


def test_the_study_says_when_a_label_may_be_a_feature(tmp_path):
    def is_queried(content, **options):
        (tmp_path / "t.csv").write_text(content)
        return "a yes/no feature looks just like one" in propose_study(tmp_path / "t.csv", **options)

    assert is_queried(columns(x1=X, a=A, b=B, c=C))
    assert is_queried(columns(age=X, **ONE_EACH))
    assert not is_queried(columns(x1=X, a=A, b=B, c=C), labels=["a", "b", "c"])
    assert not is_queried(columns(age=X, fault_b=B, fault_c=C))
