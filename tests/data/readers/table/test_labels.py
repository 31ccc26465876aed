import json

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import mlcbench
from mlcbench.data.loading import load_like
from mlcbench.errors import InputError

NAMES = ["calm", "fast", "loud", "sad"]

FLAGS = {
    "floats": lambda row: str([float(flag) for flag in row]),
    "booleans": lambda row: str([bool(flag) for flag in row]),
    "json": lambda row: json.dumps([bool(flag) for flag in row]),
    "numpy": lambda row: str(np.array(row, float)),
    "numpy booleans": lambda row: str(np.array(row, bool)),
    "numpy repr": lambda row: repr(np.array(row, np.float32)),
    "numpy scalars": lambda row: str(list(np.array(row))),
    "numpy's True": lambda row: str(list(np.array(row, bool))),
    "nested": lambda row: str([row]),
    "wrapped": lambda row: np.array2string(np.array(row), max_line_width=6),
    "exponents": lambda row: "[" + " ".join(f"{flag:.3e}" for flag in row) + "]",
    "tensor": lambda row: f"tensor({[float(flag) for flag in row]}, device='cuda:0')",
    "tuple": lambda row: str(tuple(row)),
    "signed": lambda row: str([2 * flag - 1 for flag in row]),
    "quoted": lambda row: str(list(map(str, row))),
    "sql": lambda row: "{" + ",".join("ft"[flag] for flag in row) + "}",
    "r": lambda row: "c(" + ", ".join(("FALSE", "TRUE")[flag] for flag in row) + ")",
    "spaces": lambda row: " ".join(map(str, row)),
    "commas": lambda row: ",".join(map(str, row)),
    "words": lambda row: ";".join(("no", "yes")[flag] for flag in row),
    "matlab": lambda row: "[" + ";".join(map(str, row)) + "]",
    "bits as a number": lambda row: int("".join(map(str, row))),
    "letters": lambda row: "".join("NY"[flag] for flag in row),
    "bits": lambda row: "".join(map(str, row)),
}
LISTS = {
    "python": str,
    "set": lambda names: "{" + ", ".join(map(repr, names)) + "}",
    "frozenset": lambda names: f"frozenset({{{', '.join(map(repr, names))}}})",
    "tuple": lambda names: str(tuple(names)),
    "python 2": lambda names: "[" + ", ".join(f"u'{name}'" for name in names) + "]",
    "bytes": lambda names: str([name.encode() for name in names]),
    "numpy": lambda names: str(np.array(names)),
    "numpy repr": lambda names: repr(np.array(names)),
    "numpy objects": lambda names: repr(np.array(names, object)),
    "numpy strings": lambda names: str(list(np.array(names))),
    "bare": lambda names: "[" + ", ".join(names) + "]",
    "sql": lambda names: "{" + ",".join(names) + "}",
    "r": lambda names: "c(" + ", ".join(f'"{name}"' for name in names) + ")" if names[1:] else names[0],
    "quoted": lambda names: ", ".join(f'"{name}"' for name in names),
    "indented": lambda names: json.dumps(names, indent=2),
    "choices": lambda names: json.dumps({"choices": names}) if names[1:] else names[0],
    "objects": lambda names: str([{"id": len(name), "name": name, "default": False} for name in names]),
    "compact": lambda names: json.dumps([{"id": 1, "name": name} for name in names], separators=",:"),
    "mapping": lambda names: json.dumps({name: float(name in names) for name in NAMES}),
    "yes only": lambda names: str(dict.fromkeys(names, True)),
    "verdicts": lambda names: json.dumps([{"label": name, "value": name in names} for name in NAMES]),
    "answers": lambda names: str(
        [{"label": it, "answer": "accept" if it in names else "reject"} for it in NAMES]
    ),
    "tuples": lambda names: str([(name, int(name in names)) for name in NAMES]),
    "dashed pairs": lambda names: ";".join(f"{name}-{int(name in names)}" for name in NAMES),
    "pairs": lambda names: ", ".join(f"{name}: {'yes' if name in names else 'no'}" for name in NAMES),
    "spaced pairs": lambda names: " ".join(f"{name}={int(name in names)}" for name in NAMES),
    "spoken": lambda names: " and ".join(filter(None, [", ".join(names[:-1]), names[-1]])),
    "one item": lambda names: str([";".join(names)]),
    "enclosed": lambda names: "|" + "|".join(names) + "|",
    "angles": lambda names: "".join(f"<{name}>" for name in names),
    "typed": lambda names: f"WrappedArray({', '.join(names)})",
    "typed in brackets": lambda names: f"ARRAY{names}",
    "index": lambda names: f"Index({names}, dtype='object')",
    "spaced": lambda names: f"[{' '.join(names)}]",
    "curly": lambda names: "[" + ", ".join(f"‘{name}’" for name in names) + "]",
    "entities": lambda names: json.dumps(names).replace('"', "&quot;"),
    "bullets": lambda names: "\n".join(f"• {name}" for name in names),
    "html": lambda names: "<ul>" + "".join(f"<li>{name}</li>" for name in names) + "</ul>",
    **{mark: mark.join for mark in ("<br>", "\\n", "%2C", "\x0b", "_x000D_\n")},
    "brackets": lambda names: "".join(f"[{name}]" for name in names),
    **{
        mark: mark.join
        for mark in ("#", "/", " & ", " + ", " and ", "::", "\t", " ", "\n", "~", " / ", "||", ";#", "\\")
    },
}


@pytest.mark.parametrize("form", FLAGS)
def test_a_row_of_flags_in_a_cell_gives_a_label_for_each_place(songs, form):
    songs.check(
        songs.cells(map(FLAGS[form], songs.Y.tolist())), [f"tags_{n}" for n in range(4)], labels="tags"
    )


@pytest.mark.parametrize("form", LISTS)
def test_a_list_in_a_cell_gives_its_names(songs, form):
    songs.check(songs.cells(map(LISTS[form], songs.lists)), labels="tags")


def write_typed(path, **columns):
    if path.suffix == ".parquet":
        pq.write_table(pa.table(columns), path)
    else:
        rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
@pytest.mark.parametrize(
    ("form", "names"),
    [
        (lambda names: [name in names for name in NAMES], None),
        (lambda names: [1.0 if name in names else -1.0 for name in NAMES], None),
        (lambda names: [{"uri": name} for name in names], NAMES),
        (lambda names: {"choices": names}, NAMES),
        (lambda names: {name: name in names for name in NAMES}, None),
        (lambda names: [{"label": name, "score": float(name in names)} for name in NAMES], NAMES),
        (lambda names: [{"id": 7, "result": [{"type": "choices", "value": {"choices": names}}]}], NAMES),
    ],
)
def test_typed_cells(songs, tmp_path, suffix, form, names):
    path = write_typed(tmp_path / f"songs{suffix}", text=songs.texts, tags=list(map(form, songs.lists)))
    songs.check(path, names, labels="tags")


@pytest.mark.parametrize("about", [lambda it: {"feature": it, "_type": "List"}, lambda it: [it]])
def test_class_names_come_from_a_parquet_files_metadata(songs, tmp_path, about):
    table = pa.table({"text": songs.texts, "y": [np.flatnonzero(row) for row in songs.Y]})
    notes = {"info": {"features": {"y": about({"names": NAMES, "_type": "ClassLabel"})}}}
    pq.write_table(
        table.replace_schema_metadata({"huggingface": json.dumps(notes)}), tmp_path / "songs.parquet"
    )
    songs.check(tmp_path / "songs.parquet", labels="y")


@pytest.mark.parametrize(
    ("odd", "expected"),
    [
        *((cell, [0] * 4) for cell in ("set()", "[]", "", "{}", "character(0)", "array([], dtype=object)")),
        *((cell, [-1] * 4) for cell in ("nan", "None", "NA", "<NA>", "?", "[nan]", "[None]")),
        ("sad", [0, 0, 0, 1]),
        ("loud, sad", [0, 0, 1, 1]),
    ],
)
def test_one_odd_cell_among_printed_lists(songs, odd, expected):
    data = mlcbench.load(songs.cells([*map(str, songs.lists[:-2]), odd, str(songs.lists[-1])]), labels="tags")
    assert (data.label_names, data.Y[-2].tolist()) == (NAMES, expected)


@pytest.mark.parametrize(
    ("form", "odd", "message"),
    [
        (LISTS["python"], "['sad', 'lo", "is not a complete list"),
        (LISTS["python"], "'sad', 'loud']", "quotes do not match|not a complete list"),
        (LISTS["numpy"], "['calm' ... 'sad']", "items left out|not a complete list"),
        (LISTS["mapping"], '{"calm": 0.4, "sad": 1}', "is no label's value"),
        (LISTS["dashed pairs"], "calm-2;fast-0;loud-0;sad-1", "is no label's value"),
        (LISTS["objects"], "[{'left': 'a', 'right': 'b'}]", "no key names a label"),
        (
            LISTS["choices"],
            json.dumps([{"result": [{"label": name}]} for name in NAMES]),
            "sets of labels that differ",
        ),
        (lambda names: str([int(name in names) for name in NAMES]), "[0, 1, 0]", "not a list of 4 flags"),
        (lambda names: str([int(name in names) for name in NAMES]), "[0, 2, 0, 0]", "is no label's value"),
        (lambda names: str([int(name in names) for name in NAMES]), "[0, 0.5, 0, 0]", "is no label's value"),
        (";".join, "sad;fast (live", "brackets or quotes do not match"),
    ],
)
def test_a_cell_that_cannot_be_read_is_named(songs, form, odd, message):
    path = songs.cells([*map(form, songs.lists[:-1]), odd])
    for read in songs.init, lambda path: mlcbench.load(path, labels="tags"):
        with pytest.raises(InputError, match=f"line 31: .*({message})"):
            read(path)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (lambda row: str((row * 0.8 + 0.1).round(2).tolist()), "no label's value"),
        (lambda row: str([{"label": name, "score": 0.25} for name in NAMES]), "no label's value"),
        (
            lambda row: str(
                [{"label": it, "is": str(on), "by": "me"} for it, on in zip(NAMES, row, strict=True)]
            ),
            "every row has",
        ),
        (
            lambda row: str([[0, 5, name] for name, on in zip(NAMES, row, strict=True) if on]),
            "lists within a list",
        ),
        (
            lambda row: "-".join(name for name, on in zip(NAMES, row, strict=True) if on),
            "set `separator` to '-'",
        ),
    ],
)
def test_cells_that_are_no_labels_are_refused(songs, cell, message):
    with pytest.raises(InputError, match=message):
        mlcbench.load(songs.cells(map(cell, songs.Y)), labels="tags")


@pytest.mark.parametrize(
    ("names", "mark"),
    [
        (["Calm (slow, soft)", "Fast", "Loud, harsh or noisy", "Sad"], ", "),
        (["Calm", "Fast, quick, or lively", "Loud", "Sad"], ","),
        (["ci/cd", "r&b", "rock & roll", "sci-fi"], ";"),
        (["big band", "big beat", "hard rock", "soft rock"], "#"),
        (["jazz", "jazz/bebop", "rock", "rock/punk"], "|"),
        (["1) calm", "2) fast", "[live]", "rock 'n' roll"], ";"),
        (["level-0", "level-1", "tier-0", "tier-1"], ";"),
    ],
)
def test_names_may_hold_what_looks_like_a_separator(songs, names, mark):
    songs.check(songs.cells(mark.join(np.compress(row, names)) for row in songs.Y), names, labels="tags")


@pytest.mark.parametrize(
    "names", [["non-toxic", "toxic"], ["news/local", "news/world", "sport/golf"], ["N/A a", "b"]]
)
def test_one_class_a_row_is_not_split(songs, names):
    cells = [names[row % len(names)] for row in range(30)]
    assert sorted(mlcbench.load(songs.cells(cells), labels="tags").label_names) == names


def test_places_take_the_names_of_the_columns_that_repeat_them(songs):
    rows = [[text, row, *row] for text, row in zip(songs.texts, songs.Y.tolist(), strict=True)]
    songs.check(songs.csv(["text", "labels", *NAMES], rows), labels="labels")


def test_a_rare_minus_one_among_flags_is_unknown(songs):
    songs.Y[5, 2] = -1
    songs.check(songs.cells(map(str, songs.Y.tolist())), None, labels="tags")


@pytest.mark.parametrize("mark", [" ", ""])
def test_hashtags_are_no_error_values(songs, mark):
    songs.check(
        songs.cells(mark.join(f"#{name}" for name in names) for names in songs.lists), None, labels="tags"
    )


def test_an_na_that_never_joins_other_labels_is_unknown(songs):
    songs.Y[-5:] = -1
    songs.check(songs.cells([*map(";".join, songs.lists[:-5]), *["NA"] * 5]), labels="tags")


@pytest.mark.parametrize("mark", ["#N/A", "#REF!", "nan", "?"])
def test_a_missing_mark_is_unknown(songs, mark):
    songs.Y[-1] = -1
    songs.check(songs.cells([*map(";".join, songs.lists[:-1]), mark]), labels="tags")


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (lambda names: "[object Object]", "its only one"),
        (lambda names: "Array" * (len(names) > 1), "its only one"),
        (lambda names: f"<map object at 0x7f{len(names)}>", "is no name"),
        (lambda names: "\n".join([*names, "dtype: object"]), "is no name"),
        (lambda names: str([*names, *["<pad>"] * (5 - len(names))]), "repeats an item"),
        (lambda names: str([len(names), 3, 3, 2]), "repeats an item"),
        (lambda names: ";".join("".join(names) * 2), "repeats an item"),
        (lambda names: ";".join(f"{name};{ord(name[0])}" for name in names), "a count beside each label"),
    ],
)
def test_what_a_program_wrote_in_place_of_names_is_refused(songs, cell, message):
    path = songs.cells(map(cell, songs.lists))
    with pytest.raises(InputError, match=f"line .*{message}.*`separator`"):
        songs.init(path)
    assert mlcbench.load(path, labels="tags", separator=";").label_names


@pytest.mark.parametrize("form", [";".join, str])
@pytest.mark.parametrize("mark", ["0", "0.0", "False"])
def test_a_zero_among_lists_of_words_means_no_labels(songs, form, mark):
    songs.Y[-1] = 0
    songs.check(songs.cells([*map(form, songs.lists[:-1]), mark]), labels="tags")


def test_a_zero_among_numbers_is_a_label(songs):
    assert mlcbench.load(songs.cells(["0", "1;2", "2"] * 10), labels="tags").label_names == ["0", "1", "2"]


@pytest.mark.parametrize("mark", ["NULL", "N/A", "NA", "none", "\\N"])
def test_a_rare_null_among_lists_needs_its_meaning(songs, mark):
    path = songs.cells([*map(";".join, songs.lists[:-1]), mark])
    with pytest.raises(InputError, match=r"line 31: .*set `null_means`"):
        songs.init(path)
    for meaning, row in ("none", [0] * 4), ("unknown", [-1] * 4):
        assert songs.init(path, null_means=meaning).Y[-1].tolist() == row
    assert mark in songs.init(path, null_means="name").label_names


@pytest.mark.parametrize("mark", ["NULL", "N/A"])
def test_a_null_is_unknown_where_empty_cells_say_none(songs, mark):
    songs.Y[-2:] = [[0], [-1]]
    songs.check(songs.cells([*map(";".join, songs.lists[:-2]), "", mark]), labels="tags")


def test_a_bare_na_among_quoted_texts_is_unknown(songs, tmp_path):
    cells = [*(f'"{";".join(names)}"' for names in songs.lists[:-1]), "NA"]
    lines = (
        f'"{row}","{text}",{cell}\n' for row, (text, cell) in enumerate(zip(songs.texts, cells, strict=True))
    )
    (tmp_path / "r.csv").write_text('"","text","tags"\n' + "".join(lines))
    songs.Y[-1] = -1
    songs.check(tmp_path / "r.csv", labels="tags")


@pytest.mark.parametrize(
    "marks", [("-", "x"), ("", "✓"), ("Unchecked", "Checked"), ("-", "+"), ("0.0", "1.0"), ("NA", "1")]
)
def test_label_columns_in_any_spelling(songs, marks):
    rows = [[text, *(marks[flag] for flag in row)] for text, row in zip(songs.texts, songs.Y, strict=True)]
    path = songs.csv(["text", *NAMES], rows)
    if marks[0] == "NA":
        with pytest.raises(InputError, match="no label is ever written as a no"):
            mlcbench.load(path, labels=NAMES)
    else:
        songs.check(path, labels=NAMES)


@pytest.mark.parametrize(
    ("header", "option", "padding"),
    [
        (["Tag1", "Tag2", "Tag3", "Tag4"], "Tag*", ""),
        (["mood 1", "mood 2", "mood 3", "mood 4"], "mood*", "NA"),
        (["Labels"] * 4, "Labels", ""),
        (["Labels", "Labels.1", "Labels.2", "Labels.3"], "Labels*", ""),
        (["first tag", "second tag", "third tag", "fourth tag"], "*tag", "-"),
        (["Tags", "", "", ""], "Tags", ""),
    ],
)
def test_tags_over_several_columns(songs, header, option, padding):
    rows = [
        [text, *names, *[padding] * (4 - len(names))]
        for text, names in zip(songs.texts, songs.lists, strict=True)
    ]
    songs.check(songs.csv(["text", *header], rows), labels=option)


@pytest.mark.parametrize("header", [NAMES, ["Q2_1", "Q2_2", "Q2_3", "Q2_4"]])
def test_a_column_for_each_answer_that_holds_its_name(songs, header):
    rows = [
        [text, *(name * (name in names) for name in NAMES)]
        for text, names in zip(songs.texts, songs.lists, strict=True)
    ]
    songs.check(songs.csv(["text", *header], rows), labels=header)


@pytest.mark.parametrize("values", [[1, 2, 3], ["low", "mid", "high"]])
def test_targets_with_several_values_are_refused(songs, values):
    rows = [[text, values[row % 3], values[row // 10]] for row, text in enumerate(songs.texts)]
    with pytest.raises(InputError, match=r"in column '[ab]' is no label's value"):
        mlcbench.load(songs.csv(["text", "a", "b"], rows), labels=["a", "b"])


def long_rows(songs):
    return [(f"s{row}", songs.texts[row], name) for row, names in enumerate(songs.lists) for name in names]


@pytest.mark.parametrize("key", ["id", "song_id", "song", None])
def test_a_row_for_each_label(songs, key):
    rows = [[number, *row[not key :]] for number, row in enumerate(long_rows(songs))]
    path = songs.csv(["", key, "text", "label"] if key else ["", "text", "label"], rows)
    songs.check(path, labels="label")
    data = mlcbench.load(path, labels="label")
    assert data.ids == (key and [f"s{row}" for row in range(30)])
    assert songs.texts == load_like(path, data.layout).X


@pytest.mark.parametrize("words", [("reject", "accept"), (0, 1), ("no", "yes")])
def test_a_row_for_each_label_with_a_verdict(songs, words):
    rows = [
        [text, name, words[row[place]]]
        for text, row in zip(songs.texts, songs.Y, strict=True)
        for place, name in enumerate(NAMES)
    ]
    songs.Y[-1, -1] = -1
    songs.check(songs.csv(["text", "label", "answer"], rows[:-1]), labels="label")


def test_rows_of_one_example_that_differ_otherwise_are_reported(songs):
    path = songs.csv(
        ["id", "text", "label", "seconds"], [[*row, n % 7 / 2] for n, row in enumerate(long_rows(songs))]
    )
    with pytest.raises(InputError, match="differ in 'seconds'; list such columns under `ignore`"):
        mlcbench.load(path, labels="label")
    assert mlcbench.load(path, labels="label", ignore="seconds").Y.tolist() == songs.Y.tolist()
    assert len(mlcbench.load(path, labels="label", long=False).Y) == songs.Y.sum()


def test_a_row_for_each_label_without_text_or_identifier(songs):
    rows = [[f"u{row}", row % 7, name] for row, names in enumerate(songs.lists) for name in names]
    data = mlcbench.load(songs.csv(["user", "age", "label"], rows), labels="label")
    assert (data.feature_names, data.ids[0], data.Y.tolist()) == (["age"], "u0", songs.Y.tolist())


def test_visits_of_one_patient_stay_rows(songs):
    rows = [[row // 3, row % 7 / 2, NAMES[row % 4]] for row in range(30)]
    assert len(mlcbench.load(songs.csv(["patient_id", "x", "label"], rows), labels="label").Y) == 30


def workbook(path, rows, *merged):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in merged:
        book.active.merge_cells(area)
    book.save(path)
    return path


def test_a_merged_cell_fills_its_rows_but_a_merged_title_is_no_header(tmp_path):
    rows = [
        ["Survey"],
        ["site", "x", "Labels"],
        [None, None, "a", "b"],
        ["north", 1.5, 1, 0],
        [None, 2.5, None, 1],
        ["south", 0.5, 0, 1],
    ]
    path = workbook(tmp_path / "m.xlsx", rows, "A1:D1", "A2:A3", "B2:B3", "C2:D2", "A4:A5", "C4:C5")
    data = mlcbench.load(path, labels=["a", "b"])
    assert (data.X.tolist(), data.Y.tolist()) == ([[0, 1.5], [0, 2.5], [1, 0.5]], [[1, 0], [1, 1], [0, 1]])


def test_excel_errors_are_unknown_and_a_formula_needs_its_value(tmp_path):
    path = workbook(
        tmp_path / "e.xlsx",
        [["x", "y", "tags"], [1.234, "=A2*2", "a;b"], ["#DIV/0!", "=A3*2", "#N/A"], [2, 4, "a"]],
    )
    with pytest.raises(InputError, match="row 2: the formula in column 'y' has no value"):
        mlcbench.load(path, labels="tags")
    data = mlcbench.load(path, labels="tags", ignore="y", decimal=",")
    np.testing.assert_array_equal(data.X.ravel(), [1.234, np.nan, 2])
    assert data.Y.tolist() == [[1, 1], [-1, -1], [1, 0]]


def test_many_labels_stay_sparse(tmp_path):
    rows = np.arange(60_000).astype(str)
    tags = np.char.add(np.char.add("a", rows), np.char.add(";b", rows))
    path = write_typed(tmp_path / "many.parquet", x=np.sin(np.arange(60_000)), tags=tags)
    labels = mlcbench.load(path, labels="tags").labels  # as a dense matrix, 7 GB
    assert (labels.shape, labels.positives.nnz) == ((60_000, 120_000), 120_000)


@pytest.mark.parametrize("form", ["{} ({}0%)", "{} {}0%", "{} [0.{}]", "{} ({})", "{1}. {0}"])
def test_a_score_beside_each_name_is_refused(songs, form):
    cells = [
        ";".join(form.format(name, 3 + row % 5) for name in names) for row, names in enumerate(songs.lists)
    ]
    with pytest.raises(InputError, match=r"line 2.*a score or a count beside each label"):
        mlcbench.load(songs.cells(cells), labels="tags")


def test_codes_that_differ_in_their_zeros_are_different_labels(songs):
    codes = ["250", "250.0", "250.00", "401.9"]
    cells = [";".join(np.array(codes)[row == 1]) for row in songs.Y]
    songs.check(songs.cells(cells), codes, labels="tags")


@pytest.mark.parametrize(
    "columns",
    [
        lambda names, done: {"tags": names, "answer": "accept" if done else "ignore"},
        lambda names, done: {"tags": names, "answer": "accept" if done else "reject"},
        lambda names, done: {"responses": [names] if done else None},
        lambda names, done: {"annotations": [{"result": [{"value": {"choices": names}}]}] * done},
        lambda names, done: {"tags": [{"was_cancelled": not done, "result": [{"choices": names}] * done}]},
        lambda names, done: {
            "tags": [{"user_id": "u", "value": names, "status": "" if done else "discarded"}]
        },
    ],
)
def test_a_row_that_nobody_has_labelled_is_unknown(songs, tmp_path, columns):
    rows = [columns(names, row != 9) | {"text": songs.texts[row]} for row, names in enumerate(songs.lists)]
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, rows)))
    songs.Y[9] = -1
    songs.check(tmp_path / "t.jsonl", labels=next(iter(rows[0])))


@pytest.mark.parametrize("printed", [json.dumps, ascii, lambda names: str([it.encode() for it in names])])
def test_escapes_in_a_printed_list_are_resolved(songs, printed):
    names = ["a\\b", "it's", "é", "😀"]
    songs.check(
        songs.cells(printed(np.array(names)[row == 1].tolist()) for row in songs.Y), names, labels="tags"
    )
