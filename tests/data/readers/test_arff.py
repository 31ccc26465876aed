import bz2
import gzip
import lzma

import arff as liac
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import mlcbench
from mlcbench.data.loading import load_like
from mlcbench.data.readers import arff, fields
from mlcbench.errors import InputError
from mlcbench.numerics.matrices import to_dense

NAN = np.nan
HEAD = """@relation 'toy: -C -2'
@attribute x numeric
@attribute z real
@attribute a {0,1}
@attribute b {0,1}
@data
"""


@pytest.fixture
def load(tmp_path):
    def load(text, xml=None, name="toy.arff", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        if xml:
            labels = "".join(f'<label name="{label}"/>' for label in xml)
            (tmp_path / "toy.xml").write_text(
                f'<labels xmlns="http://mulan.sourceforge.net/labels">{labels}</labels>'
            )
        return mlcbench.load(tmp_path / name, **options)

    return load


def test_dense_sparse_and_mixed_rows_agree(load):
    dense = load(HEAD + "1.5,0,1,0\n0,0,0,0\n-2e3,?,?,1\n")
    rows = load(HEAD + "{0 1.5,2 1}\n{}\n\n% comment\n{ 3 1, 0 -2e3 , 1 ?, 2 ? }")
    mixed = load(HEAD + "{0 1.5,2 1}\n0 0 0 0 % spaces\n'-2e3',?,?,\"1\"\n")
    assert sparse.issparse(rows.X) and rows.X.nnz == 3 and not sparse.issparse(dense.X)
    for data in dense, rows, mixed:
        np.testing.assert_array_equal(to_dense(data.X), [[1.5, 0], [0, 0], [-2000, NAN]])
        assert data.Y.tolist() == [[1, 0], [0, 0], [-1, 1]] and data.Y.dtype == np.int8
        assert (data.feature_names, data.label_names) == (["x", "z"], ["a", "b"])


def test_an_empty_cell_is_missing(load):
    data = load(HEAD + ",2,1,0\n1, ,0,\n")
    np.testing.assert_array_equal(data.X, [[NAN, 2], [1, NAN]])
    assert data.Y.tolist() == [[1, 0], [0, -1]]


def test_an_omitted_nominal_takes_its_first_value(load):
    head = '@relation r\n@attribute f {YES,NO}\n@attribute c {W,X,"class A"}\n@attribute a {1,0}\n@data\n'
    data = load(head + '{}\n{0 NO, 1 "class A", 2 0}\n{1 X,2 1}\n', labels="a")
    assert data.X.tolist() == [[1, 0], [0, 2], [1, 1]]
    assert data.X.categories == {1: ["W", "X", "class A"]}
    assert data.Y.tolist() == [[1], [0], [1]]


def test_categories_of_a_large_sparse_file_stay_sparse(load, monkeypatch, tmp_path):
    monkeypatch.setattr(arff, "_DENSE_CELLS", 2)
    head = "@relation r\n@attribute c {u,v,w}\n@attribute x real\n@attribute a {0,1}\n@data\n"
    data = load(head + "{1 5}\n{0 w,2 1}\n{0 v}\n{0 v}\n", labels=-1)
    assert data.feature_names == ["c=v", "c=w", "x"]
    assert data.X.toarray().tolist() == [[0, 0, 5], [0, 1, 0], [1, 0, 0], [1, 0, 0]]
    (tmp_path / "new.csv").write_text("x,c\n2,w\n")
    assert load_like(tmp_path / "new.csv", data.layout).X.toarray().tolist() == [[0, 1, 2]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-8"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_header_as_people_write_it(load, encoding, newline):
    text = (
        "% about\n@RELATION r\n\n@Attribute\t'm\\'usica'\tNUMERIC % loud\n @attribute kind{ é, b }\n"
        "@attribute \" 50% off \" {no,yes}\n@DATA\n1, é, yes\n2,'b',no\n3,b,no\n"
    )
    data = load(text.replace("\n", newline).encode(encoding), labels="50% off")
    assert data.feature_names == ["m'usica", "kind"]
    assert data.X.categories == {1: ["é", "b"]}
    assert (data.X.tolist(), data.Y.tolist()) == ([[1, 0], [2, 1], [3, 1]], [[1], [0], [0]])


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_file_finds_its_label_list(load, suffix, module):
    data = load(module.compress(f"{HEAD}1,2,0,1\n".encode()), xml=["b"], name=f"toy-train.arff.{suffix}")
    assert data.X.tolist() == [[1, 2, 0]]


def test_the_xml_list_wins_and_is_matched_by_name(load):
    data = load(HEAD.replace("-C -2", "-C 2") + "5,6,1,0\n", xml=["b", "a"])
    assert (data.label_names, data.Y.tolist()) == (["a", "b"], [[1, 0]])
    with pytest.raises(InputError, match=r"toy\.xml: the label 'c' is no attribute of toy\.arff"):
        load(HEAD + "5,6,1,0\n", xml=["a", "c"])


def test_strings_are_text_or_identifiers_and_dates_are_days(load):
    head = (
        "@relation r\n@attribute id string\n@attribute body string\n@attribute day date 'yyyy-MM-dd'\n"
        "@attribute ward numeric\n@attribute a {0,1}\n@data\n"
    )
    data = load(head + "007,'it\\'s {50%}, \\nok',1970-01-03,4,1\nNA,'?',?,5,0\n", labels="a", group="ward")
    assert (data.ids, data.groups) == (["007", "NA"], ["4", "5"])
    assert data.X["text"] == ["it's {50%}, \nok", "?"]
    np.testing.assert_array_equal(data.X["table"], [[2], [NAN]])


@pytest.mark.parametrize(
    ("declared", "value"),
    [
        ('"yyyy-dd-MM"', "1970-03-01"),
        ("dd/MM/yy % British", "03/01/70"),
        ("'d MMM yyyy'", "'3 Jan 1970'"),
        ("\"yyyy-MM-dd'T'HH:mm:ssXXX\"", "1970-01-03T02:00:00+02:00"),
        ("'MM/dd/yyyy hh:mm a'", "'01/03/1970 12:00 AM'"),
        ("'yyyy-MM-dd HH:mm'", "1970-01-03"),
        ("", "1970-01-03T00:00:00"),
    ],
)
def test_a_date_is_read_in_its_declared_format(load, declared, value):
    assert load(HEAD.replace("x numeric", f"x date {declared}") + f"{value},1,0,1\n").X[0, 0] == 2


def test_a_date_that_breaks_its_format_is_named(load):
    with pytest.raises(
        InputError, match="line 7: '1970-01-13' is not a date in the format yyyy-dd-MM of 'x'"
    ):
        load(HEAD.replace("x numeric", "x date yyyy-dd-MM") + "1970-01-13,1,0,1\n")


def test_a_comment_may_touch_a_value_unless_values_hold_per_cent_signs(load):
    assert load(HEAD + "1,2,0,1%it's, so\n{0 3}% more\n").Y.tolist() == [[0, 1], [0, 0]]
    data = load(HEAD.replace("z real", "z {5%,10%}") + "1,10%,0,1 % note\n1,10%,0,1\n2,5%,0,1\n")
    assert data.X[:, 1].tolist() == [1, 1, 0]


@pytest.mark.parametrize("name", ["StringToWordVector-R1-W1000", "NominalToBinary-Rfirst", "AddID-C1-NID"])
def test_mekas_count_outlives_only_filters_that_move_nothing(load, name):
    def filtered(relation):
        return load(HEAD.replace("toy: -C -2", relation) + "1,2,0,1\n")

    prefix = "weka.filters.unsupervised"
    with pytest.raises(InputError, match=f"the filter {name.split('-')[0]} can move attributes"):
        filtered(f"toy: -C -2-{prefix}.attribute.Normalize-S1.0-{prefix}.attribute.{name}")
    for relation in (
        f"toy: -C -2-{prefix}.attribute.Normalize-S1.0-{prefix}.instance.Randomize-S42",
        f"toy-{prefix}.attribute.{name}: -C -2",
    ):
        assert filtered(relation).label_names == ["a", "b"]


def test_new_rows_are_read_in_the_training_encoding_or_utf8(load, tmp_path):
    text = HEAD.replace("z real", "z {é,ü}") + "1,ü,0,1\n1,ü,0,1\n2,é,0,1\n"
    data = load(text.encode("cp1252"), encoding="cp1252")
    (tmp_path / "utf8.arff").write_text(text, "utf-8")
    for name in "toy.arff", "utf8.arff":
        assert load_like(tmp_path / name, data.layout).X.tolist() == data.X.tolist()


def test_parts_and_new_rows_are_matched_by_name(load, tmp_path):
    test = tmp_path / "test.arff"
    test.write_text(
        "@relation t\n@attribute a {1,0}\n@attribute x real\n@attribute c {w,v}\n@data\n0,3,w\n1,4,v\n"
    )
    train = "@relation r\n@attribute c {u,v}\n@attribute x real\n@attribute a {0,1}\n@data\nu,1,1\nv,2,0\n"
    data = load(train, labels="a", test=test)
    assert data.X.tolist() == [[0, 1], [1, 2], [2, 3], [1, 4]]
    assert (data.Y.ravel().tolist(), data.parts.tolist()) == ([1, 0, 0, 1], [0, 0, 2, 2])

    new = load_like(test, load(train, labels="a").layout)
    np.testing.assert_array_equal(new.X, [[NAN, 3], [1, 4]])
    assert new.Y.shape == (2, 0) and new.X.categories == {0: ["u", "v"]}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,2,0", "3 values for 4 attributes"),
        ("1,,2,0,1", "5 values for 4 attributes"),
        ("1,2x,0,1", "'2x' is not a number"),
        ("1,1e999,0,1", "'1e999' is not a finite number"),
        ("1,2,0,2", "'2' is not among the declared values of 'b'"),
        ("1,'2,0,1", "a quote is not closed"),
        ("{0 1,4 1}", "index 4, but the attributes are 0 to 3"),
        ("{0 1,-1 1}", "'-1' is not an attribute's index"),
        ("{0 1,0 2}", "an index occurs twice"),
        ("{0 1,2}", "a sparse row must hold pairs"),
        ("{0 1,2 1", "one pair of braces"),
        ("1,2,0,1,{5}", "one pair of braces"),
    ],
)
@pytest.mark.parametrize("block", [8, 2**18])
def test_a_bad_row_is_named_with_its_line(load, monkeypatch, row, cause, block):
    monkeypatch.setattr(fields, "BLOCK_BYTES", block)
    with pytest.raises(InputError) as error:
        load(f"{HEAD}1,2,0,1\n\n% note\n{{0 1}}\n{row}\n1,2,0,1\n")
    assert f"toy.arff, line 11: {cause}" in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n", "no @data line"),
        (HEAD, "no rows after @data"),
        (HEAD.replace("z real", "x real"), "line 3: a second attribute is named 'x'"),
        (HEAD.replace("z real", "z relational"), "line 3: 'z' has the type 'relational'"),
        (HEAD.replace("b {0,1}", "b {0,1"), "line 5: the values of 'b' are not a list"),
        (HEAD.replace("b {0,1}", "b {A,B,C}"), "the label 'b' has the values 'A, B, C'"),
        (HEAD.replace("-C -2", "-C 2") + "1,7,0,0\n", "line 7: the label 'z' is 7"),
        (HEAD.replace("-C -2", "-C 99999999999"), "of its 4 columns cannot be the labels"),
        (
            HEAD.replace("-2", "-2-weka.filters.unsupervised.attribute.Remove-R1"),
            "may no longer mean the labels",
        ),
        (HEAD.replace("-C -2", ""), "nothing says which attributes are labels"),
    ],
)
def test_a_bad_header_is_explained(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_a_label_list_cannot_expand_entities(load, tmp_path):
    (tmp_path / "toy.xml").write_text('<!DOCTYPE l [<!ENTITY e "a">]><labels><label name="&e;"/></labels>')
    with pytest.raises(InputError, match="may not declare entities"):
        load(HEAD + "1,2,0,1\n")


@given(st.data())
def test_whatever_liac_arff_writes_is_read_back(tmp_path_factory, data):
    words = st.text("ab é,{}%'\"\\?", min_size=1, max_size=4).map(lambda word: f"w {word}w")
    values = data.draw(st.lists(words, min_size=2, max_size=4, unique=True))
    number = st.none() | st.floats(allow_nan=False, allow_infinity=False)
    row = st.tuples(number, st.sampled_from(values), st.sampled_from(["0", "1", None]))
    rows = data.draw(st.lists(row, min_size=1, max_size=8))
    attributes = [("x", "REAL"), ("c", values), ("a", ["0", "1"])]
    path = tmp_path_factory.mktemp("arff") / "any.arff"
    text = liac.dumps({"relation": "r", "attributes": attributes, "data": rows})
    path.write_text(text, "utf-8")
    loaded = mlcbench.load(path, labels="a")
    np.testing.assert_array_equal(loaded.X, np.array([(x, values.index(c)) for x, c, _ in rows], float))
    np.testing.assert_array_equal(load_like(path, loaded.layout).X, loaded.X)
    assert loaded.Y.ravel().tolist() == [int(a or -1) for _, _, a in rows]
