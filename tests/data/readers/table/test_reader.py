import csv
import json
from dataclasses import replace
from datetime import date

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlcbench
from mlcbench.data.loading import load_like
from mlcbench.errors import InputError

NAN = np.nan
NAMES = ["id", "body", "size", "colour", "urgent", "day", "tags"]
ROWS = [
    ["007", "The café's printer is broken, again", 1234.5, "red", True, date(1970, 1, 14), ["NA", "bug"]],
    ["NA", 'She said "no"\nand then left', None, "blue", False, date(1970, 1, 2), []],
    ["null", "Où est la déclaration de Noël", -0.25, "red", False, None, ["007"]],
]
CLEAN = """id,body,size,colour,urgent,day,tags
007,"The café's printer is broken, again",1234.5,red,yes,1970-01-14,NA;bug
NA,"She said ""no""
and then left",,blue,no,1970-01-02,
null,Où est la déclaration de Noël,-0.25,red,no,,007
"""
EUROPEAN = """Tickets, 2024;;;;;;
;;;;;;
 ID ;Body;Size;Colour;Urgent;Day;Tags
007;The café's printer is broken, again;1.234,5;red;WAHR;14.01.1970;NA, bug

NA;"She said ""no""
and then left";#N/A; blue ;FALSCH;02.01.1970;
null;Où est la déclaration de Noël;-0,25;Red;FALSCH;;007
;;;;;;
"""
SPACED = """id, body, size, colour, urgent, day, tags,
007, "The café's printer is broken, again" , "$1,234.50", red, Y, 1/14/1970, "['NA', 'bug']"
NA, "She said ""no""
and then left", n/a, blue, N, 1/2/1970, [],,
id, body, size, colour, urgent, day, tags
null, Où est la déclaration de Noël, (0.25), red, N, ?, "[""007""]"
"""


def write(path, names, rows):
    """The same table in the format that the suffix names."""
    records = [dict(zip(names, row, strict=True)) for row in rows]
    flat = [[";".join(map(str, cell)) if isinstance(cell, list) else cell for cell in row] for row in rows]
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), path)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(record, default=str) + "\n" for record in records))
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        book.active.append(["Read me first"])
        sheet = book.create_sheet("data")
        for row in ["A title"], [], names, *flat:
            sheet.append([None, *row])
        book.save(path)
    else:
        with path.open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream, delimiter="\t" if path.suffix == ".tsv" else ",").writerows([names, *flat])
    return path


@pytest.fixture
def load(tmp_path):
    def load(content, saved_as="utf-8", name="toy.csv", **options):
        (tmp_path / name).write_bytes(content.encode(saved_as))
        options |= {"encoding": saved_as} if saved_as in ("cp1252", "gb18030") else {}
        return mlcbench.load(tmp_path / name, **options)

    return load


def check_tickets(data):
    assert data.ids == ["007", "NA", "null"]
    assert data.X["text"] == [row[1] for row in ROWS]
    np.testing.assert_array_equal(data.X["table"], [[1234.5, 1, 1, 13], [NAN, 0, 0, 1], [-0.25, 1, 0, NAN]])
    assert data.X["table"].categories == {1: ["blue", "red"]}
    assert data.label_names == ["007", "bug", "NA"]
    assert data.Y.tolist() == [[0, 1, 1], [0, 0, 0], [1, 0, 0]]


FORMATS = pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl", ".parquet"])


@FORMATS
def test_every_format_gives_the_same_data(tmp_path, suffix):
    check_tickets(mlcbench.load(write(tmp_path / f"toy{suffix}", NAMES, ROWS), labels="tags"))


@pytest.mark.parametrize(
    "text", [CLEAN, "sep=,\n" + CLEAN, EUROPEAN, SPACED], ids=["clean", "sep", "european", "spaced"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_people_save_it_gives_the_clean_result(load, text, encoding):
    check_tickets(load(text.replace("\n", "\r\n"), encoding, text="body", labels="tags"))


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_chinese_text_is_text(load, encoding):
    data = load(
        "内容,标签\n机器学习是一门很有趣的学科,科技；教育\n今天天气很好适合出去散步,生活\n",
        encoding,
        labels="标签",
    )
    assert data.X == ["机器学习是一门很有趣的学科", "今天天气很好适合出去散步"]
    assert sorted(data.label_names) == sorted(["科技", "教育", "生活"])


@FORMATS
def test_new_rows_are_matched_by_name_in_any_format(load, tmp_path, suffix):
    layout = json.loads(json.dumps(load(CLEAN, labels="tags").layout))
    rows = [[date(1970, 1, 3), "green", 9, True, 2.5, "Hello"], [None, "BLUE", 9, False, None, "42"]]
    new = load_like(
        write(tmp_path / f"new{suffix}", ["day", "Colour", "extra", "urgent", "size", "body"], rows), layout
    )
    assert new.X["text"] == ["Hello", "42"] and new.Y.shape == (2, 0)
    np.testing.assert_array_equal(new.X["table"], [[2.5, NAN, 1, 2], [NAN, 0, 0, NAN]])
    with pytest.raises(InputError, match="no column 'size', 'urgent', 'day', which the training data has"):
        load_like(write(tmp_path / f"new{suffix}", ["colour", "body"], [["red", "Hello"]]), layout)


def test_new_texts_may_be_one_column_or_one_a_line(load, tmp_path):
    layout = load(CLEAN, labels="tags", text="body", features=[]).layout
    (tmp_path / "new.csv").write_text('body\nfirst; second\n"third, fourth; fifth"\n')
    (tmp_path / "new.txt").write_text("first; second\nthird, fourth; fifth\n")
    for name in "new.csv", "new.txt":
        assert load_like(tmp_path / name, layout).X == ["first; second", "third, fourth; fifth"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,0", "0,1.0", "?,"], [[1, 0], [0, 1], [-1, -1]]),
        (["Yes,FALSE", " no ,true", "NA,Y"], [[1, 0], [0, 1], [-1, 1]]),
        (["1,-1", "-1,+1", "1,"], [[1, 0], [0, 1], [1, -1]]),
        (["x,", ",X", "?,"], [[1, 0], [0, 1], [-1, 0]]),
    ],
)
def test_label_columns(load, cells, expected):
    data = load("v,b,a\n" + "".join(f"0.5,{row}\n" for row in cells), labels=["a", "B"])
    assert (data.label_names, data.Y.tolist()) == (["b", "a"], expected)


@pytest.mark.parametrize(
    ("cells", "names", "expected"),
    [
        (["Bug|ui", "bug | UI|ui", "bug", "?"], ["bug", "ui"], [[1, 1], [1, 1], [1, 0], [-1, -1]]),
        (["food, drink;big city", "big city"], ["big city", "food, drink"], [[1, 1], [1, 0]]),
        (["a;b", "a, b"], ["a", "b"], [[1, 1], [1, 1]]),
        (["c++ c#", "c++", "c#"], ["c#", "c++"], [[1, 1], [0, 1], [1, 0]]),
        (["2,10", "9"], ["2", "9", "10"], [[1, 0, 1], [0, 1, 0]]),
        (["['a b' \"it's\"]", "{a b}"], ["a b", "it's"], [[1, 1], [1, 0]]),
        (["[0, 1, 1]", "[1 0 0]"], ["tags_0", "tags_1", "tags_2"], [[0, 1, 1], [1, 0, 0]]),
    ],
)
def test_label_lists(tmp_path, cells, names, expected):
    data = mlcbench.load(
        write(tmp_path / "toy.csv", ["v", "tags"], [[0.5, cell] for cell in cells]), labels="tags"
    )
    assert (data.label_names, data.Y.tolist()) == (names, expected)


def test_options_settle_what_each_column_is(load):
    text = "no,ward,zip,x1,x2,note,y1,y2\n1,A,10,1,2,a,1,0\n2,a ,20,3,4,b,0,1\n3,A,10,5,6,c,1,1\n"
    data = load(text, labels="y*", id="no", group="ward", categorical="zip", ignore="note")
    assert (data.ids, data.groups, data.feature_names) == (["1", "2", "3"], ["A"] * 3, ["zip", "x1", "x2"])
    assert data.X.categories == {0: ["10", "20"]}
    assert load("1;2.5;1\n3;4.5;0\n", header=False, labels=-1).X.tolist() == [[1, 2.5], [3, 4.5]]
    assert load("x;a\n1.234;1\n", labels="a", decimal=",").X.tolist() == [[1234]]
    assert load("x,a\n02/01/1970,1\n", labels="a", date_format="%d/%m/%Y").X.tolist() == [[1]]


def test_one_column_shows_the_decimal_mark_of_the_others(load):
    assert load("x;z;p;a\n1.234;0,5;12,5 %;1\n", labels="a").X.tolist() == [[1234, 0.5, 0.125]]
    assert load('x,z,a\n"1,234",0.5,1\n', labels="a").X.tolist() == [[1234, 0.5]]


def test_units_and_full_width_digits_are_numbers_and_variant_spellings_one_category(load):
    data = load(
        "w,n,c,base,a\n1.5 kg,１２,blue,N,1\n-,-,-,-,-\n2 kg,1 200,Ｂlue.,T,0\n,3,blue,T,1\n", labels="a"
    )
    np.testing.assert_array_equal(data.X, [[1.5, 12, 0, 0], [2, 1200, 0, 1], [NAN, 3, 0, 1]])
    assert data.X.categories == {2: ["blue"], 3: ["N", "T"]}


def test_training_settles_what_a_short_new_file_leaves_open(load, tmp_path):
    layout = load("x;day;on;a\n0,5;13/01/1970;yes;1\n", labels="a").layout
    (tmp_path / "new.csv").write_text("x;day;on\n1.234;02/01/1970;maybe\n")
    np.testing.assert_array_equal(load_like(tmp_path / "new.csv", layout).X, [[1234, 1, NAN]])


def test_new_rows_of_two_views_come_from_one_file_or_two(tmp_path):
    text = write(tmp_path / "text.csv", ["t", "a"], [[1.5, 1], [2.5, 0]])
    image = write(tmp_path / "image.csv", ["i"], [[3.5], [4.5]])
    layout = mlcbench.load(views={"text": text, "image": image}, labels="a").layout
    both = write(tmp_path / "both.jsonl", ["i", "t"], [[3.5, 1.5], [4.5, 2.5]])
    for path in both, {"text": text, "image": image}:
        X = load_like(path, layout).X
        assert (X["text"].tolist(), X["image"].tolist()) == ([[1.5], [2.5]], [[3.5], [4.5]])
    with pytest.raises(InputError, match="each needs its own file"):
        load_like(both, mlcbench.load(views={"text": text, "image": text}, labels="a").layout)


def test_a_pair_of_files_may_differ_in_format_and_order(load, tmp_path):
    test = write(tmp_path / "test.jsonl", NAMES[::-1], [row[::-1] for row in ROWS[2:]])
    data = mlcbench.load(write(tmp_path / "train.csv", NAMES, ROWS[:2]), test=test, labels="tags")
    check_tickets(data)
    assert data.parts.tolist() == [0, 0, 2]


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_vectors_and_nested_labels(tmp_path, suffix):
    path = write(
        tmp_path / f"toy{suffix}", ["v", "y"], [[[1.5, 2], {"a": 1, "b": 0}], [[3, 4], {"a": 0, "b": 1}]]
    )
    data = mlcbench.load(path, labels="y.*")
    assert (data.X.tolist(), data.label_names) == ([[1.5, 2], [3, 4]], ["y.a", "y.b"])
    assert load_like(path, data.layout).X.tolist() == data.X.tolist()


@pytest.mark.parametrize("late", [[], [["late", "x", "n/a", "red", True, None, "bug"]]])
def test_long_json_files_read_like_short_ones_whether_or_not_types_change(tmp_path, late):
    data = mlcbench.load(
        write(tmp_path / "long.jsonl", NAMES, ROWS * 80 + late), labels="tags", keep=NAMES[2:5]
    )
    assert len(data.Y) == 240 + len(late)
    check_tickets(replace(data, X=data.X[237:240], labels=data.labels[237:240], ids=data.ids[237:240]))


def test_a_quote_in_a_tab_separated_file_may_be_just_a_character(load):
    assert (
        load('t\ta\n"Hi, she said\t1\n5" nail\t0\n', name="toy.tsv", text="t", labels="a").X[1] == '5" nail'
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,a\n1,1\n\n2,0\n3O,1\n", "line 5: '3O' in column 'x' is not a number; correct it"),
        ("x,a\n1,1\ninf,0\n", "line 3: 'inf' in column 'x' is infinite"),
        ("x,a\n1,1\n2,0,7\n3,1\n", "line 3: 3 cells, but there are 2 columns"),
        ("x,z,a\n1,1,1\n2,0\n", "line 3: 2 cells, but there are 3 columns"),
        ('a,x\n1,"open\n0,shut\n1,more\n', "line 2: a quote opens here"),
        ("x;a\n1.234;1\n", "line 2: '1.234' in column 'x' may have a decimal mark or a thousands mark"),
        ('x,a\n"1,234",1\n', "line 2: '1,234' in column 'x' may have a decimal mark"),
        ("x,a\n01/02/2024,1\n", "line 2: '01/02/2024' in column 'x' may give the day or the month first"),
        ("x,a\n1,bug report\n2,bug\n", "line 2: 'bug report' in column 'a' may be split at ' ' or not"),
        (
            "n,x,a\nr1,1,u\nr2,1,v\nTotal,2,\n",
            "line 4: 'Total' in column 'n' looks like the start of a row of totals",
        ),
        ("x,x,a\n1,1,1\n", "two columns are named 'x'"),
        ("x,aa\n1,1\n", "unknown `labels` column 'a'; did you mean 'aa'"),
        ("1.5,1\n2.5,0\n", "line 1: data stand where the columns' names should be"),
        ("a\n1\n", "no column is left to be a feature"),
        ("x,a\n", "no rows"),
        ("", "no rows"),
    ],
)
def test_an_unclear_file_gets_a_message(load, text, message):
    with pytest.raises(InputError, match=rf"toy\.csv\W+.*{message}"):
        load(text, labels="a")


def test_errors_name_the_place_in_every_format(tmp_path):
    rows = [[1, 1, 0], [2, 0, 3]]
    for name, place in (
        ("t.xlsx", "row 5"),
        ("t.jsonl", "line 2"),
        ("t.parquet", "row 2"),
        ("t.csv", "line 3"),
    ):
        with pytest.raises(InputError, match=f"{name}, {place}: '3' in column 'b' is no label's value"):
            mlcbench.load(write(tmp_path / name, ["x", "a", "b"], rows), labels=["a", "b"])
        if name != "t.csv":
            (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-9])
            with pytest.raises(InputError, match=f"{name}.*(damaged|not valid JSON)"):
                mlcbench.load(tmp_path / name, labels=["a", "b"])


@given(
    st.lists(
        st.tuples(
            st.text("ab é,;|\t\n\"'\\中", max_size=12).map(lambda text: f"<{text}>"),
            st.none() | st.floats(allow_nan=False, allow_infinity=False),
            st.booleans(),
        ),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from([".csv", ".tsv", ".jsonl", ".parquet"]),
)
def test_whatever_is_written_is_read_back(tmp_path_factory, rows, suffix):
    rows = [("first", 0.5, True), *rows]
    path = write(tmp_path_factory.mktemp("table") / f"any{suffix}", ["t", "x", "a"], rows)
    data = mlcbench.load(path, text="t", labels="a")
    texts, numbers, labels = zip(*rows, strict=True)
    assert data.X["text"] == list(texts)
    np.testing.assert_array_equal(data.X["table"].ravel(), np.array(numbers, float))
    np.testing.assert_array_equal(data.Y.ravel(), labels)
