import pytest
import yaml

import mlcbench
from mlcbench.data.proposal import propose_study
from mlcbench.errors import InputError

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
