import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlcbench
from mlcbench.data.hierarchy import with_hierarchy
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.data.loading import load_like
from mlcbench.errors import InputError

TAGS = "x,tags\n0.5,cat\n1.5,dog;oak\n2.5,animal\n"
PAIRS = "cat,animal\ncat,pet\ndog,animal\noak,plant\nelm,plant\n"
CLUS = "@relation r\n@attribute x numeric\n@attribute class hierarchical {}\n@data\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(files, **options):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return mlcbench.load(next(iter(files)), **options)

    return load


def positives(data):
    return [{data.label_names[column] for column in np.flatnonzero(row == 1)} for row in data.Y]


def parents(data):
    names = data.label_names
    return {
        name: {names[p] for p in own}
        for name, own in zip(names, data.labels.space.parents, strict=True)
        if own
    }


@pytest.mark.parametrize(
    "table",
    [
        PAIRS,
        "label,parent\n" + PAIRS + "animal,\nplant,NA\n\n",
        "Our topics\n\nChild;Parent\n" + PAIRS.replace(",", "; ").replace("cat", "Cat"),
        "parent_id\tname\tid\n"
        + "".join("{1}\tsome words\t{0}\n".format(*p.split(",")) for p in PAIRS.split()),
        PAIRS + "animal,all\nplant,all\npet,all\n",
        "tag,parent 1,parent 2\ncat,animal,pet\ndog,animal,\noak,plant,\n",
        '{"id": "cat", "parents": ["animal", "pet"]}\n{"id": "dog", "parents": ["animal"]}\n'
        '{"id": "oak", "parents": ["plant"]}\n{"id": "plant", "parents": []}\n',
        "parent: None  child: Root  child-description: -\n"
        + "".join(
            "parent: {1}  child: {0}  child-description: A, B\n".format(*pair.split(","))
            for pair in (*PAIRS.split(), "animal,Root", "plant,Root", "pet,Root")
        ),
    ],
)
def test_a_file_of_parents_implies_the_ancestors(load, table):
    name = "p.jsonl" if "{" in table else "p.txt" if "child:" in table or "\t" in table else "p.csv"
    data = load({"t.csv": TAGS, name: table}, labels="tags", hierarchy=name)
    assert positives(data) == [{"cat", "animal", "pet"}, {"dog", "animal", "oak", "plant"}, {"animal"}]
    assert parents(data) == {"cat": {"animal", "pet"}, "dog": {"animal"}, "oak": {"plant"}}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (PAIRS + "animal,dog\n", "cycle.*('animal' > 'dog'|'dog' > 'animal')"),
        (PAIRS + "oak,oak\n", "cycle.*'oak' > 'oak'"),
        (PAIRS.replace("oak", "oaks"), "lacks 1 of the data's labels.*'oak'; did you mean 'oaks'"),
        ("animal,cat\nanimal,dog\nplant,oak\n", "parents seem to come first"),
        ("animal,cat,dog\n", "expected two columns"),
    ],
)
def test_a_faulty_hierarchy_is_explained(load, table, message):
    with pytest.raises(InputError, match=rf"p\.csv.*{message}"):
        load({"t.csv": TAGS, "p.csv": table}, labels="tags", hierarchy="p.csv")


def test_numbers_match_as_pandas_writes_them_beside_empty_cells(load):
    data = load({"t.svm": "2 1:5\n3 1:2\n1 1:4\n", "p.csv": "id,parent\n1,\n2,1.0\n3,\n"}, hierarchy="p.csv")
    assert parents(data) == {"2": {"1"}}


def test_a_data_frame_takes_a_hierarchy_too(tmp_path):
    (tmp_path / "p.csv").write_text(PAIRS)
    frame = pa.table({"x": [0.5, 1.5, 0.2], "tags": [["dog"], ["oak"], ["oak", "dog"]]})
    data = mlcbench.load(frame, labels="tags", hierarchy=tmp_path / "p.csv")
    assert positives(data)[:2] == [{"dog", "animal"}, {"oak", "plant"}]


def test_paths_in_the_names_serve_any_format(load):
    files, names = {"t.svm": "0 1:1\n1,2 1:2\n"}, ["a > b > c", "a", "d > b"]
    data = load(files, labels=names, hierarchy={"separator": ">"})
    assert positives(data) == [{"a > b > c", "a > b", "a"}, {"a", "d > b", "d"}]
    pruned = load(files, labels=names, hierarchy={"separator": ">", "leave_out": ["a > b"]})
    assert parents(pruned) == {"a > b > c": {"a"}, "d > b": {"d"}}
    with pytest.raises(InputError, match="no label holds the separator '/'"):
        load(files, labels=names, hierarchy={"separator": "/"})


def test_mulans_nested_labels_are_a_tree(load):
    arff = "@relation r\n@attribute x real\n" + "".join(f"@attribute {name} {{0,1}}\n" for name in "abcd")
    xml = (
        '<labels><label name="a"><label name="b"><label name="c"/></label></label><label name="d"/></labels>'
    )
    data = load({"t.arff": arff + "@data\n1,0,?,1,0\n2,0,0,?,1\n", "t.xml": xml})
    assert parents(data) == {"b": {"a"}, "c": {"b"}}
    assert data.Y.tolist() == [[1, 1, 1, 0], [0, 0, -1, 1]]


def test_clus_declares_a_tree_by_paths(load):
    head = CLUS.format("1/2,2/1,2/3")
    files = {"t.arff": head + "1,1/2@2\n2,none\n3,?\n", "v.arff": CLUS.format("2/1/7") + "4,2/1/7\n"}
    data = load(files, validation="v.arff", test="t.arff", train_on_validation=True)
    assert positives(data)[:4] == [{"1", "1/2", "2"}, set(), set(), {"2", "2/1", "2/1/7"}]
    assert (data.Y[1] == 0).all() and (data.Y[2] == -1).all() and "2/3" in data.label_names
    assert data.parts.tolist() == [0, 0, 0, 0, 2, 2, 2]
    assert load_like("t.arff", data.layout).X.tolist() == [[1], [2], [3]]
    with pytest.raises(InputError, match="row 2 has '1/3', which the hierarchy lacks"):
        load({"t.arff": head + "1,1/2\n2,1/3\n"})


def test_clus_declares_a_graph_by_pairs(load):
    data = load({"t.arff": CLUS.format("root/a,root/b,a/c,b/c,c/d") + "1,d\n2,b\n"})
    assert parents(data) == {"c": {"a", "b"}, "d": {"c"}}
    assert positives(data) == [set("abcd"), {"b"}]


@given(st.data())
def test_exactly_the_ancestors_are_implied(data):
    names = list("abcdef")
    graph = {
        name: sorted(data.draw(st.sets(st.sampled_from(["y", "z", *names[:n]]))))
        for n, name in enumerate(names)
    }
    Y = np.array(data.draw(st.lists(st.lists(st.integers(-1, 1), min_size=6, max_size=6), min_size=1)))

    def lineage(name):
        return {name}.union(*map(lineage, graph.get(name, ())))

    labels = with_hierarchy(Labels.from_matrix(Y, LabelSpace(names)), graph, "test")
    for before, after in zip(Y, labels.dense(), strict=True):
        for name, value in zip(labels.space.names, after, strict=True):
            below = {own for other, own in zip(names, before, strict=True) if name in lineage(other)}
            given_ = before[names.index(name)] if name in names else min(below)
            assert value == (1 if 1 in below else given_)


@pytest.mark.parametrize(
    ("name", "training", "labels", "most_parents"),
    [("cellcycle_fun", 2476, 499, 1), ("derisi_go", 2447, 4116, 5), ("imclef07a", 10_000, 96, 1)],
)
def test_the_catalogues_hierarchies(real_data, name, training, labels, most_parents):
    data = mlcbench.load(name)
    assert ((data.parts == 0).sum(), len(data.label_names)) == (training, labels)
    assert max(map(len, data.labels.space.parents)) == most_parents
    assert all(
        (data.Y[:, own] >= data.Y[:, [label]]).all() for label, own in enumerate(data.labels.space.parents)
    )


def test_rcv1s_topics_are_a_tree_of_four_branches(real_data, load):
    topics = real_data / "text/rcv1_topics/rcv1.topics.hier.orig"
    data = load({"t.csv": "x,tags\n0.5,C1511\n1.5,E11;GPOL\n2.5,M11\n"}, labels="tags", hierarchy=topics)
    assert positives(data)[0] == {"C1511", "C151", "C15", "CCAT"}
    assert set(data.label_names) - set(parents(data)) == {"CCAT", "ECAT", "GCAT", "MCAT"}
