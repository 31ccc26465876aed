"""Whatever the format and its options, a saved model reads its own training file into identical features.

Tables have their test in table/test_schema.py.
"""

import gzip
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

import mlcbench
from mlcbench.data.features import Inputs
from mlcbench.data.loading import load_like
from mlcbench.numerics.matrices import to_dense

NAMES = ["a", "b", "c"]
ENCODINGS = None, "cp1252", "utf-16"


class Case:
    """Rows, and choices of how to write them, all drawn from one seed."""

    def __init__(self, folder, seed):
        self.folder, self.rng = folder, np.random.default_rng(seed)
        self.rows = self.pick(5, 14, 30)
        self.X = self.rng.integers(1, 9999, (self.rows, 4)) / 8
        self.X[1:][self.rng.random((self.rows - 1, 4)) < 0.3] = 0
        self.Y = (self.rng.random((self.rows, 3)) < 0.4).astype(int)
        self.Y[:3] = np.eye(3)
        self.texts = [f"très bon, or so it was said on day {row}" for row in range(self.rows)]
        self.ids = [f"r{row}" for row in range(self.rows)]

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def write(self, name, lines, encoding=None):
        end, packed = self.pick("\n", "\r\n"), self.pick(False, False, True)
        content = (end.join(lines) + end * self.pick(0, 1)).encode(encoding or "utf-8")
        path = self.folder / (name + ".gz" * packed)
        path.write_bytes(gzip.compress(content) if packed else content)
        return path

    def with_leak(self, X):
        """The features, perhaps after a running number, which reading leaves out."""
        is_added = self.rows > 10 and self.pick(False, True)
        return np.column_stack([np.arange(1, self.rows + 1), X]) if is_added else X

    def check(self, data, path):
        """The features that the saved layout gives for `path`, which must be those of `data`."""
        method = mlcbench.make_method("prior").fit(np.zeros((self.rows, 1)), data.Y)
        mlcbench.save_model(mlcbench.Model(method, data.label_names, data.layout), self.folder / "model")
        new = load_like(path, mlcbench.load_model(self.folder / "model").layout)
        trained, read = Inputs.of(data.X).named, Inputs.of(new.X).named
        assert list(trained) == list(read)
        for first, second in zip(trained.values(), read.values(), strict=True):
            assert type(first) is type(second)
            assert getattr(first, "categories", None) == getattr(second, "categories", None)
            np.testing.assert_array_equal(
                *(to_dense(X) if sparse.issparse(X) else X for X in (first, second))
            )
        assert data.ids in (None, new.ids)
        np.testing.assert_array_equal(data.Y, self.Y)
        return new.X


@pytest.mark.parametrize("seed", range(50))
def test_labelled_lines(tmp_path, seed):
    case = Case(tmp_path, seed)
    form = case.pick(
        "{marks} {text}", "{text} {marks}", "{marks}\t{text}", "{names}\t{text}", "{id}\t{names}\t{text}"
    )
    options = {"encoding": case.pick(*ENCODINGS)}
    options = case.pick(options, {"format": "labelled_lines"}) if "names" in form else options
    case.texts[-1] = case.pick(
        case.texts[-1], "a tab\tinside the last text", '"Quoted", to begin with', "text"
    )
    lines = []
    for id_, row, text in zip(case.ids, case.Y, case.texts, strict=True):
        names = np.compress(row, NAMES)
        marks = " ".join(f"__label__{name}" for name in names)
        lines += [form.format(id=id_, names=" ".join(names), marks=marks, text=text)] + [""] * case.pick(
            0, 0, 1
        )
    path = case.write(
        case.pick("train.txt", "own.train", *["own.tsv"] * ("format" in options)),
        lines,
        options.get("encoding"),
    )
    assert case.check(mlcbench.load(path, **options), path) == case.texts


@pytest.mark.parametrize("seed", range(60))
def test_arff(tmp_path, seed):
    case = Case(tmp_path, seed)
    days = [(date(2020, 1, 1) + timedelta(int(day))).strftime("%d/%m/%Y") for day in case.X[:, 0]]
    numbers = case.with_leak(case.X)
    features = {f"x{place}": ("numeric", [f"{it:.9g}" for it in row]) for place, row in enumerate(numbers.T)}
    extras = {
        "hue": ("{red,'bleu pâle',green}", case.rng.choice(["red", "'bleu pâle'", "green", "?"], case.rows)),
        "on": ("{yes,no}", ["yes", "no", "?", "no", "no"] * 6),
        "day": ("date 'dd/MM/yyyy'", days),
        "note": ("string", [f"'{text}'" for text in case.texts]),
        "key": (case.pick("string", "{" + ",".join(case.ids) + "}"), case.ids),
        "ward": ("{n,s}", ["n", "s"] * 15),
    }
    features |= {name: column for name, column in extras.items() if case.pick(False, True)}
    labels = {name: ("{0,1}", list(map(str, row))) for name, row in zip(NAMES, case.Y.T, strict=True)}
    count, told = case.pick(3, -3), case.pick("meka", "mulan", "names", "count")
    columns = labels | features if count > 0 else features | labels
    options = {"encoding": case.pick(*ENCODINGS), "labels": {"names": NAMES, "count": count}.get(told)}
    roles = {"text": "note", "id": "key", "group": "ward", "ignore": "hue"}
    options |= {role: name for role, name in roles.items() if name in columns and case.pick(False, True)}
    if told == "mulan":
        listing = "".join(f'<label name="{name}"/>' for name in NAMES)
        (case.folder / "own.xml").write_text(f"<labels>{listing}</labels>")
    lines = [f"@relation 'own{f': -C {count}' * (told == 'meka')}'"]
    lines += [*(f"@attribute {name} {kind}" for name, (kind, _) in columns.items()), "@data"]
    shapes = case.pick(["dense"], ["sparse"], ["dense", "sparse"])
    for row in range(case.rows):
        cells = [values[row] for _, values in columns.values()]
        filled = ",".join(f"{place} {cell}" for place, cell in enumerate(cells) if cell != "0")
        lines.append(",".join(cells) if case.pick(*shapes) == "dense" else f"{{{filled}}}")
    path = case.write("own-train.arff", lines, options["encoding"])
    X = case.check(mlcbench.load(path, **options, keep=case.pick(None, "*")), path)
    table = to_dense(X["table"] if "note" in columns else X)
    assert all((table == column[:, None]).all(axis=0).any() for column in case.X.T)


@pytest.mark.parametrize("seed", range(40))
def test_libsvm(tmp_path, seed):
    case = Case(tmp_path, seed)
    first, first_label, X = case.pick(0, 1), case.pick(0, 1), case.with_leak(case.X)
    lines = [
        ",".join(map(str, np.flatnonzero(labels) + first_label))
        + " "
        + " ".join(f"{place + first}:{row[place]}" for place in np.flatnonzero(row))
        for row, labels in zip(X, case.Y, strict=True)
    ]
    lines[:0] = case.pick([], ["# très bon"], [f"{case.rows} {X.shape[1]} 3"])
    choices = {"first_index": first, "first_label": first_label, "features": X.shape[1]}
    choices |= {"labels": case.pick(3, NAMES), "encoding": case.pick(*ENCODINGS)}
    options = {name: value for name, value in choices.items() if case.pick(False, True)}
    name, options["format"] = case.pick(("own.svm", None), ("own.txt", None), ("own.csv", "libsvm"))
    path = case.write(name, [*lines, ""], options.get("encoding"))
    np.testing.assert_array_equal(case.check(mlcbench.load(path, **options), path).toarray(), case.X)


@pytest.mark.parametrize("seed", range(60))
def test_matlab(tmp_path, seed):
    case = Case(tmp_path, seed)
    store, turn = case.pick(np.asarray, sparse.csc_matrix), case.pick(np.asarray, np.transpose)
    X, Y = case.with_leak(case.X), case.pick(case.Y, 2 * case.Y - 1)
    whole, own, other = (store(turn(it)) for it in (X, case.X, case.X[:, :2] + 0.5))
    labels, cell = case.pick(Y, Y.T), np.empty(2, object)
    cell[0], cell[1] = own, other
    parts = {"A": store(turn(case.X[:-2])), "B": store(turn(case.X[-2:])), "P": Y[:-2], "Q": Y[-2:]}
    views = {"text": ["A", "B"], "image": ["C", "D"]}
    second = {"C": store(turn(case.X[:-2] + 0.5)), "D": store(turn(case.X[-2:] + 0.5))}
    variables, options = case.pick(
        ({"data": whole, "target": labels}, {}),
        ({"all": {"X": whole, "Y": labels}}, {}),
        ({"X": own * 2, "better": whole, "truth": labels}, {"features": "better", "labels": "truth"}),
        (dict(zip(["X_train", "X_test", "Y_train", "Y_test"], parts.values(), strict=True)), {}),
        (parts, {"features": ["A", "B"], "labels": ["P", "Q"]}),
        ({"X": cell, "Y": labels}, {}),
        ({"T": own, "I": other, "Y": labels}, {"views": {"text": "T", "image": "I"}}),
        ({"text": other, "T": own, "Y": labels}, {"views": {"text": "T", "image": "text"}}),
        (parts | second, {"views": views, "labels": ["P", "Q"]}),
    )
    savemat(path := case.folder / "own.mat", variables, do_compression=case.pick(False, True))
    first, *_ = Inputs.of(case.check(mlcbench.load(path, **options), path)).named.values()
    np.testing.assert_array_equal(to_dense(first), case.X)


@pytest.mark.parametrize("seed", range(30))
def test_two_tables(tmp_path, seed):
    case = Case(tmp_path, seed)
    first = pd.DataFrame(case.X, columns=["p", "q", "r", "s"]).assign(zip=np.arange(case.rows) % 2 * 10 + 10)
    second = pd.DataFrame(
        {"u": case.X[:, 0] + 0.25, "hue": (["red", "pâle", "red", "red", "tan"] * 6)[: case.rows]}
    )
    second = case.pick(second, pd.DataFrame({"note": case.texts}))
    tables = {"first": first, "second": second, "path": pd.DataFrame(case.Y, columns=NAMES)}
    options = {
        "labels": NAMES,
        "delimiter": ";",
        "decimal": case.pick(".", ","),
        "encoding": case.pick(*ENCODINGS),
    }
    options |= {"id": case.pick(None, "key"), case.pick("categorical", "ignore"): "zip", "keep": "hue"}
    options["text"] = "note" if "note" in second else None
    if (holder := case.pick("first", "second", "path")) != "path":
        tables[holder] = tables[holder].join(tables.pop("path"))
    paths, blank = {}, case.pick(0, 1)
    for name, table in tables.items():
        table = table.assign(key=case.ids) if options["id"] else table
        if options["id"] and name == "second" != holder and case.pick(False, True):
            table = table[::-1]
        if case.pick("csv", "parquet") == "parquet":
            table.to_parquet(paths.setdefault(name, case.folder / f"{name}.parquet"), index=False)
        else:
            lines = table.to_csv(index=False, sep=";", decimal=options["decimal"]).splitlines()
            lines[2:2] = [";" * (table.shape[1] - 1)] * blank
            paths[name] = case.write(f"{name}.csv", lines, options["encoding"])
    data = mlcbench.load(paths.pop("path", None), views=paths, **options)
    np.testing.assert_array_equal(case.check(data, paths)["first"][:, :4], case.X)
