import csv
import json
from datetime import date, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mlcbench
from mlcbench.data.features import Inputs
from mlcbench.data.loading import load_like
from mlcbench.data.readers.table import delimited
from mlcbench.errors import InputError

NAN = np.nan


@pytest.fixture
def file(tmp_path):
    def write(content, name="old.csv", encoding="utf-8"):
        (tmp_path / name).write_text(content, encoding)
        return tmp_path / name

    return write


def assert_same_features(first, second):
    first, second = Inputs.of(first).named, Inputs.of(second).named
    assert first.keys() == second.keys()
    for name in first:
        np.testing.assert_array_equal(first[name], second[name])
        assert getattr(first[name], "categories", None) == getattr(second[name], "categories", None)


@st.composite
def saved_tables(draw):
    """A table's values, and one of the ways to write them with the options that this takes."""
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    count = draw(st.sampled_from([3, 14, 230]))  # the longest is parsed with types
    suffix = draw(st.sampled_from([".csv", ".tsv", ".txt", ".xlsx", ".jsonl", ".json", ".parquet"]))
    decimal, unit = draw(st.sampled_from([None, ".", ","])), draw(st.sampled_from(["", " kg", " €"]))
    date_format = draw(st.sampled_from([None, "%d/%m/%Y", "%m/%d/%Y", "%d %B %Y"]))
    numbers = rng.integers(1000, 9999, count) / 1000
    days = rng.integers(0, 12, count)
    tags = [[name for name in "abc" if rng.random() < 0.5] or ["a"] for _ in range(count)]
    tags[:3] = ["a"], ["b"], ["a", "c"]
    columns = {
        "key": [f"{row:04}" for row in range(count)],
        "note": [f'line {row}; "très" bon,\nsecond' for row in range(count)],
        "weight": [f"{number:.3f}".replace(".", decimal or ".") + unit for number in numbers],
        "code": [f"{code}" for code in rng.choice([10, 20, 30], count)],
        "day": [(date(1970, 1, 1) + timedelta(int(day))).strftime(date_format or "%Y-%m-%d") for day in days],
        "tags": ["~".join(row) for row in tags],
    }
    columns = {name: columns[name] for name in draw(st.permutations(list(columns)))}
    options = {"labels": "tags", "id": "key", "categorical": "code", "text": "note", "separator": "~"}
    options |= {"decimal": decimal or ".", "date_format": date_format}
    if suffix in (".csv", ".tsv", ".txt"):
        options |= {
            "encoding": draw(st.sampled_from([None, "cp1252", "utf-16-le"])),
            "delimiter": draw(st.sampled_from(",;\t^")),
        }
    if suffix in (".csv", ".tsv", ".txt", ".xlsx"):
        options["header"] = draw(st.sampled_from([None, False, 2]))
    return suffix, columns, options, draw(st.booleans()), numbers, days


def save(path, columns, options, blank_row):
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    rows[1:1] = [[""] * len(columns)] * blank_row
    records = [dict(zip(columns, row, strict=True)) for row in rows]
    header = options.get("header")
    rows = [["A title"]] * (header == 2) + [list(columns)] * (header is not False) + rows
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), path)
    elif path.suffix in (".json", ".jsonl"):
        path.write_text(
            json.dumps(records) if path.suffix == ".json" else "\n".join(map(json.dumps, records))
        )
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for sheet, own in (book.active, rows[:-1]), (book.create_sheet("final"), rows):
            for row in own:
                sheet.append(row)
        book.save(path)
        options["sheet"] = "final"
    else:
        with path.open("w", newline="", encoding=options["encoding"] or "utf-8") as stream:
            csv.writer(stream, delimiter=options["delimiter"]).writerows(rows)


@settings(max_examples=80)
@given(saved_tables())
def test_a_saved_model_reads_its_training_file_into_identical_features(tmp_path_factory, table):
    suffix, columns, options, blank_row, numbers, days = table
    path = tmp_path_factory.mktemp("own") / f"train{suffix}"
    save(path, columns, options, blank_row)
    own = {
        name: f"column_{place}" if options.get("header") is False else name
        for place, name in enumerate(columns, 1)
    }
    options |= {role: own[options[role]] for role in ("labels", "id", "categorical", "text")}
    data = mlcbench.load(path, **options, keep=[own["weight"], own["day"]])
    read = dict(zip(data.feature_names, np.asarray(data.X["table"]).T, strict=True))
    np.testing.assert_array_equal([read[own["weight"]], read[own["day"]]], [numbers, days])
    assert (data.X["text"], data.ids) == (columns["note"], columns["key"])

    method = mlcbench.make_method("prior").fit(np.zeros((len(days), 1)), data.Y)
    mlcbench.save_model(mlcbench.Model(method, data.label_names, data.layout), path.with_name("model"))
    new = load_like(path, mlcbench.load_model(path.with_name("model")).layout)
    assert_same_features(new.X, data.X)
    assert new.ids == data.ids
    text_alone = mlcbench.load(path, **options | {"features": [], "categorical": None})
    assert columns["note"] == load_like(path, text_alone.layout).X


@pytest.mark.parametrize(
    ("old", "options", "new", "expected"),
    [
        ("x,a\n1.500,1\n", {"decimal": ","}, "x\n1.500\n", [[1500]]),
        ("x;z;a\n1.500;0,5;1\n", {}, "x,z\n1.500,0.5\n", [[1.5, 0.5]]),
        ("x;z;a\n1.500;0.5;1\n", {"decimal": ","}, "x;z\n1.500;0.5\n", [[1500, 0.5]]),
        ("x;a\n0,5;1\n", {}, "x\n1,5\n2\n", [[1.5], [2]]),
        ("x,a\n5 kg,1\n", {}, "x\n6 kg\n7\n", [[6], [7]]),
        ("x,a\n10,1\n20,0\n", {"categorical": "x"}, "x\n20.0\n10\n30\n", [[1], [0], [NAN]]),
        ("x,z,a\n1.5,2,1\n", {}, "x,z\n1,2\n,\n-,-\n\n3,4\n", [[1, 2], [NAN, NAN], [NAN, NAN], [3, 4]]),
        ("x,a\n1.5,1\n", {}, 'x\n1\n\n""\n-\n3\n\n', [[1], [NAN], [NAN], [NAN], [3]]),
        ("x,a\n01/13/1970,1\n", {}, "x\n01/02/1970\n", [[1]]),
        ("x,a\n01/13/1970,1\n", {}, "x\n14/01/1970\n02/01/1970\n", [[13], [1]]),
        ("1,2.5,3.5\n0,4.5,5\n", {"header": False, "labels": 1}, "6.5,7\n", [[6.5, 7]]),
        ('v,a\n"[1.5, 2]",1\n,0\n', {}, "v\n[3. 4.]\n", [[3, 4]]),
    ],
)
def test_new_rows_are_read_as_training_was(file, old, options, new, expected):
    layout = json.loads(json.dumps(mlcbench.load(file(old), **{"labels": "a"} | options).layout))
    np.testing.assert_array_equal(load_like(file(new, "new.csv"), layout).X, expected)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "x,a\n5 kg,1\n",
            "x\n6 kg\n5000 g\n",
            "line 3: '5000 g' in column 'x' is in g, but the column's unit is kg",
        ),
        ("x,a\n5,1\n", "x\n6\n5000 g\n", "line 3: '5000 g' .* training had no unit"),
        ("x,a\n$5,1\n", "x\n5 €\n", "is in €"),
        ("n,x,a\nr1,1.5,1\n", "n,x\nr1,2\nr2,3\nTotal,5\n", "row of totals"),
        ("n,x,a\nr1,1.5,1\n", "n,x\nr1,2\nr2,3\nr3,2\n,7\n", "row of totals"),
        ("x,a\n1.5,1\n", "x,x\n1,2\n", "two columns are named 'x'"),
        ("v,a\n[1.5 2],1\n", "v\n[1.5 2 3]\n", "longer than in the training data"),
        ("x,a\n2024-01-31,1\n", "x\n31/02/2024\n", "is not a date"),
    ],
)
def test_new_rows_that_do_not_fit_are_refused(file, old, new, message):
    layout = mlcbench.load(file(old), labels="a").layout
    with pytest.raises(InputError, match=message):
        load_like(file(new, "new.csv"), layout)


def test_the_encoding_is_never_guessed_and_is_remembered(file):
    content = "text,a\nсчёт не пришёл вчера,1\n"
    old = file(content, encoding="cp1251")
    with pytest.raises(InputError, match=r"line 2.*`encoding`"):
        mlcbench.load(old, labels="a")
    data = mlcbench.load(old, labels="a", encoding="cp1251")
    assert load_like(old, data.layout).X == load_like(file(content, "new.csv"), data.layout).X == data.X


def test_a_layout_without_a_dialect_reads_as_before(file):
    options = {"decimal": ",", "dates": "%d %m %Y %H:%M"}
    layout = {"features": ["x", "day"], "dates": ["day"], "text": [], "id": None, "options": options}
    assert load_like(file("x;day\n1.234;02/01/1970 12:00\n"), layout).X.tolist() == [[1234, 1.5]]


def test_a_layout_that_recorded_no_units_takes_any(file):
    assert load_like(file("x\n5 kg\n"), {"features": ["x"], "options": {}}).X.tolist() == [[5]]


@pytest.mark.parametrize("delimiter", ",\t")
def test_quotes_may_be_escaped_by_a_backslash(songs, delimiter):
    songs.texts = [f'{text}, "live" in C:\\' for text in songs.texts]
    rows = zip(songs.texts, map(json.dumps, songs.lists), strict=True)
    dialect = {"doublequote": False, "escapechar": "\\", "quoting": csv.QUOTE_ALL, "delimiter": delimiter}
    songs.check(songs.csv(["text", "tags"], rows, **dialect), labels="tags")


@pytest.mark.parametrize(
    ("top", "end", "message"),
    [
        ('a,b,"{""ImportId"":""Q2""}"\n', "", "line 2: .* part of the header"),
        ("", "Exported on 1 March,,\n", "line 32: .* a note below the table"),
    ],
)
def test_a_further_header_or_a_closing_note_is_no_example(songs, file, top, end, message):
    rows = "".join(f"r{row},{row % 4},{';'.join(names)}\n" for row, names in enumerate(songs.lists))
    with pytest.raises(InputError, match=message):
        mlcbench.load(file(f"id,x,tags\n{top}{rows}{end}"), labels="tags")


def test_a_markdown_table_loses_its_rule(file):
    data = mlcbench.load(
        file("| x | tags |\n|---:|:---|\n| 1.5 | a;b |\n| 2 | a |\n", "t.txt"), labels="tags"
    )
    assert (data.X.tolist(), data.label_names) == ([[1.5], [2]], ["a", "b"])


def test_a_column_of_tensors_is_numbers(songs):
    X = np.random.default_rng(0).random((30, 3))
    frame = pa.table({"v": pa.FixedShapeTensorArray.from_numpy_ndarray(X), "tags": songs.lists})
    np.testing.assert_array_equal(mlcbench.load(frame, labels="tags").X, X)


def test_labelled_lines_have_one_label_for_all_its_spellings(file):
    path = file("bug ui\tone text\nBug\tanother\nbug. ui\ta third\nbug\tthe last\n", "t.txt")
    data = mlcbench.load(path, format="labelled_lines")
    assert (data.label_names, data.Y.tolist()) == (["bug", "ui"], [[1, 1], [1, 0], [1, 1], [1, 0]])


def test_label_texts_follow_the_labels_numbering_and_any_order_of_columns(file):
    def texts(rows, content, name="n.txt"):
        return mlcbench.load(file(rows, "t.svm"), label_texts=file(content, name)).label_texts

    assert texts("0 1:1\n1 1:2\n", "art\nlaw\n") == texts("1 1:1\n2 1:2\n", "art\nlaw\n") == ["art", "law"]
    assert texts("1 1:1\n2 1:2\n", "name,code\nart,1\nlaw,2\n", "n.csv") == ["art", "law"]
    with pytest.raises(InputError, match="may be for label 0 or 1"):
        texts("1 1:1\n2 1:2\n", "art\nlaw\nsport\n")


def test_a_txt_file_that_names_its_columns_is_a_table(file):
    layout = mlcbench.load(
        file("id\tbody\ttags\nT1\tit is late again\ta;b\n", "old.txt"), labels="tags"
    ).layout
    new = load_like(file("id\tbody\nN1\tone\nN2\ttwo\n", "new.txt"), layout)
    assert (new.ids, new.X) == (["N1", "N2"], ["one", "two"])
    assert load_like(file("body, soul\n\n-\n", "new.txt"), layout).X == ["body, soul", "", "-"]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("songs.txt", lambda row, names, text: " ".join([*(f"__label__{name}" for name in names), text])),
        ("songs.train", lambda row, names, text: " ".join([text, *(f"__label__{name}" for name in names)])),
        ("songs.csv", lambda row, names, text: " ".join(f"__label__{name}" for name in names) + f" , {text}"),
        ("songs.tsv", lambda row, names, text: " ".join(f"__label__{name}" for name in names) + f"\t{text}"),
        ("songs.txt", lambda row, names, text: f"{row}\t{' '.join(names)}\t{text}"),
        ("songs.txt", lambda row, names, text: f"{','.join(names)}\t{text}"),
    ],
)
def test_labelled_lines_need_no_options(songs, file, name, line):
    path = file(
        "".join(line(row, *it) + "\n\n" for row, it in enumerate(zip(songs.lists, songs.texts, strict=True))),
        name,
    )
    songs.check(path)
    layout = mlcbench.load(path).layout
    assert songs.texts == load_like(path, layout).X
    if layout["dialect"]["lines"] == "tabbed":
        assert songs.texts == load_like(path, mlcbench.load(path, format="labelled_lines").layout).X
    assert load_like(file("one, two\n\nthree\n", "new.txt"), layout).X == ["one, two", "", "three"]


@pytest.mark.parametrize(
    ("top", "line"),
    [
        ("A title\t\t\n", "{0}\ta\tsome text"),
        ("id\tlabels\ttext\n", "{0}\ta\tsome text"),
        ("", "some text\ta\t{0}"),
        ("", "{0}\ta\tsome text\tremark"),
    ],
)
def test_lines_of_another_form_are_refused(file, top, line):
    with pytest.raises(InputError, match="each must be"):
        mlcbench.load(file(top + "\n".join(map(line.format, range(5))), "a.txt"), format="labelled_lines")


@pytest.mark.parametrize("delimiter", ["\t", " ", ","])
def test_a_header_that_is_one_name_short_leaves_the_rows_names(songs, delimiter):
    rows = [
        [str(row + 1), text, ";".join(names)]
        for row, (text, names) in enumerate(zip(songs.texts, songs.lists, strict=True))
    ]
    songs.check(
        songs.csv(["text", "tags"], rows, "r.txt", delimiter=delimiter, quoting=csv.QUOTE_ALL), labels="tags"
    )


@pytest.mark.parametrize("cell", [";".join, lambda names: ",".join(str(len(name)) for name in names)])
def test_a_first_row_of_data_is_not_taken_for_names(songs, cell):
    path = songs.csv(None, zip(songs.texts, map(cell, songs.lists), strict=True), "bare.tsv", delimiter="\t")
    with pytest.raises(
        InputError, match="line 1: data stand where the columns' names should be; set `header`"
    ):
        songs.init(path)
    assert songs.texts == songs.init(path, header=False, labels="column_2").X


@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table", "list", "wrapped"])
@pytest.mark.parametrize("indent", [None, 2])
def test_json_in_any_orientation(songs, file, orient, indent):
    frame = pd.DataFrame({"text": songs.texts, "tags": songs.lists})
    documents = {
        "list": frame.to_dict("list"),
        "wrapped": {"version": "1.0", "data": frame.to_dict("records")},
    }
    document = documents.get(orient) or json.loads(frame.to_json(orient=orient))
    songs.check(file(json.dumps(document, indent=indent), "songs.json"), labels="tags")


def test_columns_of_other_types_are_left_out(songs, tmp_path):
    others = {"image": [{"bytes": b"\x89\xff"}] * 30, "guess": [[{"label": "sad", "score": 0.5}]] * 30}
    pq.write_table(pa.table({"text": songs.texts, "tags": songs.lists} | others), tmp_path / "songs.parquet")
    songs.check(tmp_path / "songs.parquet", labels="tags", ignore=["image", "guess"])
    with pytest.raises(InputError, match=r"'image.bytes' holds binary"):
        mlcbench.load(tmp_path / "songs.parquet", labels="tags", text="image")


@pytest.mark.parametrize(
    ("name", "cell", "kind"),
    [
        ("Patient ID", lambda row: f"{row // 2:06}", None),
        ("id", lambda row: f"2101.{row * 7:05}", None),
        ("", lambda row: row % 15, None),
        ("Unnamed: 0", lambda row: row % 15, None),
        ("pmid", lambda row: 10**7 + row * 7919 % 1000, None),
        ("paper_id", lambda row: f"2101.{row * 7:05}", None),
        ("patientid", lambda row: row // 2, None),
        ("MRN", lambda row: f"{row // 2:07}", None),
        ("ticket", lambda row: 500 + row**2, "numbers"),
        ("ticket", lambda row: 500 + row * 7 % 30, None),
        ("price", lambda row: 500 + row * 7919 % 1000, "numbers"),
        ("version", lambda row: f"3.{10 + row % 3}.{10 + row % 4}", "categories"),
        ("app", lambda row: f"{1 + row % 3}.2.{row % 4}", "categories"),
        ("seen", lambda row: f"{row % 28 + 1:02}.03.24", "dates"),
        ("seen", lambda row: f"March {row + 1}, 2024 9:05 PM", "dates"),
        ("seen", lambda row: f"2024-03-{row + 1:02}T10:00:00.123456789+01:00", "dates"),
        ("size", lambda row: f"{row % 4} {'AB'[row % 3 == 0]}", "categories"),
    ],
)
def test_a_column_is_judged_by_its_name_and_content(songs, name, cell, kind):
    rows = [[cell(row), row % 7 / 2, ";".join(names)] for row, names in enumerate(songs.lists)]
    layout = mlcbench.load(songs.csv([name, "x", "tags"], rows), labels="tags").layout
    special = [key for key in ("categories", "dates") if name in layout[key]]
    assert (special or ["numbers"] * (name in layout["features"]) or [None]) == [kind]
    assert not layout["text"]


@pytest.mark.parametrize("printed", [str, repr, lambda row: str(row.tolist()), lambda row: str(list(row))])
def test_a_printed_vector_is_numbers(songs, printed):
    vectors = np.random.default_rng(0).standard_normal((30, 12)).round(5)
    path = songs.csv(["v", "tags"], zip(map(printed, vectors), map(";".join, songs.lists), strict=True))
    np.testing.assert_array_equal(songs.init(path).X, vectors)


@pytest.mark.parametrize(
    ("late", "expected"),
    [("NA,?,", [NAN] * 3), ("0.5,2.5,2", [0.5, 2.5, 2]), ("$2, 3,yes", None), ("1,1O,1", "'1O'")],
)
def test_late_cells_need_not_fit_the_first_ones(file, monkeypatch, late, expected):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 100)
    monkeypatch.setattr(delimited, "_COLUMN_BYTES", 1)
    rows = "".join(
        f'{row % 9 / 4},{row % 5},{row % 2},"row\n""{row}"" of\nmany",{row % 3 // 2}\n' for row in range(300)
    )
    path = file(f"x,n,on,text,a\n{rows}{late},last,1\n")
    if isinstance(expected, str):
        with pytest.raises(InputError, match=f"line 902: {expected} in column 'n' is not a number"):
            mlcbench.load(path, labels="a")
        return
    data = mlcbench.load(path, labels="a")
    np.testing.assert_array_equal(data.X["table"][-2:], [[0.5, 4, 1], expected or [2, 3, 1]])
    assert data.X["text"][:-1] == [f'row\n"{row}" of\nmany' for row in range(300)]


def test_the_time_column_orders_rows_and_is_no_feature(file):
    data = mlcbench.load(file("made,x,a\n14/01/1970,1.5,1\n02/01/1970,2.5,0\n"), labels="a", time="made")
    assert (data.times.tolist(), data.feature_names) == ([13, 1], ["x"])
    with pytest.raises(
        InputError, match="line 3: the empty cell in column 'year' leaves this row without a time"
    ):
        mlcbench.load(file("year,x,a\n2020,1.5,1\n,2.5,0\n"), labels="a", time="year")


def test_several_texts_a_test_file_and_label_texts(file):
    row = '{"title": "%s", "abstract": "more", "subjects": %s}\n'
    train, test = file(row % ("one", '["s:1"]'), "a.jsonl"), file(row % ("two", '["s:2", "s:3"]'), "b.jsonl")
    for names in (
        file('s:2\t"Big" data\ns:1\tArt\n', "n.tsv"),
        file('{"s:1": "Art", "s:2": "\\"Big\\" data"}', "n.json"),
    ):
        data = mlcbench.load(
            train, test=test, text=["title", "abstract"], labels="subjects", label_texts=names
        )
        assert (data.X, data.label_texts) == (["one\nmore", "two\nmore"], ["Art", '"Big" data', "s:3"])
    with pytest.raises(InputError, match="names none of the labels"):
        mlcbench.load(train, text="title", labels="subjects", label_texts=file("x,y\n", "n.csv"))


@pytest.mark.parametrize(
    "frame", [pd.DataFrame, pa.table, lambda columns: pd.DataFrame(columns).iloc[[*range(30)]]]
)
def test_a_data_frame_reads_like_its_file(songs, frame):
    columns = {
        "text": songs.texts,
        "x": np.arange(30) % 7 / 2,
        "kind": pd.Categorical(list("uvw") * 10),
        "tags": songs.lists,
    }
    pd.DataFrame(columns).to_csv(songs.folder / "songs.csv", index=False)
    data, saved = (
        mlcbench.load(frame(columns), labels="tags"),
        mlcbench.load(songs.folder / "songs.csv", labels="tags"),
    )
    assert_same_features(data.X, saved.X)
    assert_same_features(load_like(frame(dict(reversed(columns.items()))), saved.layout).X, saved.X)
    assert (data.label_names, data.Y.tolist()) == (saved.label_names, saved.Y.tolist())
    assert (
        mlcbench.load(frame(columns), test=frame(columns), labels="tags").parts.tolist()
        == [0] * 30 + [2] * 30
    )


def test_a_data_frame_may_hold_views_of_strings_and_mixed_objects(songs):
    viewed = pa.table(
        {
            "text": pa.array(songs.texts, pa.string_view()),
            "tags": pa.array(songs.lists, pa.large_list(pa.string_view())),
        }
    )
    assert mlcbench.load(viewed, labels="tags").Y.tolist() == songs.Y.tolist()
    with pytest.raises(InputError, match=r"the data frame: .*column x"):
        mlcbench.load(pd.DataFrame({"x": [1, "a"], "a": [0, 1]}), labels="a")


def test_a_model_of_two_views_takes_a_file_with_one(file):
    views = {"text": file("t,a\n1.5,1\n2.5,0\n"), "image": file("i\n3.5\n4.5\n", "i.csv")}
    layout = mlcbench.load(views=views, labels="a").layout
    for path in views["image"], {"image": views["image"]}:
        assert {name: X.tolist() for name, X in load_like(path, layout).X.named.items()} == {
            "image": [[3.5], [4.5]]
        }


def test_a_spreadsheets_day_numbers_are_dates(tmp_path):
    for days in ("45292", "45293.5"), ("2024-01-01", "45293.5"):
        (tmp_path / "t.csv").write_text(f"due date,income,a\n{days[0]},45292,1\n{days[1]},45300,0\n")
        data = mlcbench.load(tmp_path / "t.csv", labels="a")
        assert data.X.tolist() == [[19723, 45292], [19724.5, 45300]]
        assert data.layout["dates"] == ["due date"]


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\n"), ("", "\r\n")])
def test_a_large_file_reads_like_a_small_one(tmp_path, start, end):
    rows = ["x,text,a", *(f'{row}.5,"é, and {"more " * 20}{row}",{row % 2}' for row in range(25_000))]
    (tmp_path / "t.csv").write_bytes((start + end.join(rows)).encode())
    data = mlcbench.load(tmp_path / "t.csv", labels="a")
    assert data.X["table"][:, 0].tolist() == [row + 0.5 for row in range(25_000)]
    assert data.X["text"][-1].endswith("more 24999")
    (tmp_path / "t.csv").write_bytes((start + end.join([*rows, "inf,late,1"])).encode())
    with pytest.raises(InputError, match="line 25002: 'inf'"):
        mlcbench.load(tmp_path / "t.csv", labels="a")


TICKETS = "text,tags\n" + "".join(f"ticket {row} is open,{('a', 'b', 'a;b')[row % 3]}\n" for row in range(30))


@pytest.mark.parametrize(
    "note", ["Exported on Monday,\n", "Source: our helpdesk, March 2024\n", "Our own data,\nDo not share,\n"]
)
def test_a_note_below_texts_is_no_example(file, note):
    with pytest.raises(InputError, match=r"line 32: .* a note below the table"):
        mlcbench.load(file(TICKETS + note), labels="tags")
    with pytest.raises(InputError, match=r"old.csv, line 32: .* a note below the table"):
        mlcbench.load(file(TICKETS + note), test=file(TICKETS, "test.csv"), labels="tags")


@pytest.mark.parametrize(
    "rows",
    [
        "not yet read,?\n",
        "says nothing,\nsays a,a\nsays no more,\n",
        "is new,c\n",
        "is new,c d\nis too,c d\n",
    ],
)
def test_a_last_row_like_an_earlier_one_is_an_example(file, rows):
    assert len(mlcbench.load(file(TICKETS + rows), labels="tags").X) == 30 + rows.count("\n")


def test_new_rows_may_end_with_one_that_has_no_labels_yet(file):
    layout = mlcbench.load(file(TICKETS), labels="tags").layout
    assert len(load_like(file(TICKETS + "a new ticket,\n", "new.csv"), layout).X) == 31


@pytest.mark.parametrize("heading", ["", "Unnamed: 1"])
def test_a_nameless_column_for_rows_without_a_label_is_no_label(file, heading):
    rows = "".join(f"{row / 7},{('1,0,0', '0,1,0', '0,1,1')[row % 3]}\n" for row in range(30))
    with pytest.raises(InputError, match="has no heading, and marks just the rows without a label"):
        mlcbench.load(file(f"x,{heading},a,b\n{rows}"), labels=-3)
    assert mlcbench.load(file(f"x,neutral,a,b\n{rows}"), labels=-3).label_names == ["neutral", "a", "b"]
