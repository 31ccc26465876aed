"""One fold's rows in the formats that other programs read. Test labels always get a file of their own."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np
import pyarrow as pa
import pyarrow.csv
from scipy import sparse

from mlcbench.data.features import SOLE, Features, Inputs, Tokens, count_columns, form_of
from mlcbench.data.labels import UNKNOWN, Labels
from mlcbench.data.limits import check_size
from mlcbench.data.score_tables import ID
from mlcbench.data.spreadsheets import as_text, column_as_text
from mlcbench.errors import InputError
from mlcbench.numerics.blocks import row_blocks

TEST = "test"
ARFF_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"})


@dataclass(frozen=True)
class Part:
    """The train, validation or test rows of a fold. `feature_names` are those of the table's columns."""

    name: str
    ids: list[str]
    X: Features
    labels: Labels
    feature_names: Sequence[str]

    def __post_init__(self) -> None:
        for column in Inputs.of(self.X).named.values():
            if form_of(column) not in ("table", "text"):
                raise InputError(f"only tables and text can be exported, not {form_of(column)}")

    def columns(self) -> Iterator[tuple[str, Sequence[str] | None]]:
        """Each feature's name and its categories: none for a number, and None for text."""
        for view, column in Inputs.of(self.X).named.items():
            if isinstance(column, list | Tokens):
                yield view or "text", None
                continue
            width, categories = count_columns(column), getattr(column, "categories", {})
            names = self.feature_names
            names = names if len(names) == width else [f"{view or 'x'}{n + 1}" for n in range(width)]
            yield from ((name, categories.get(place, ())) for place, name in enumerate(names))


def write_csv(folder: Path, part: Part) -> None:
    """`<part>_features.csv` and `<part>_labels.csv`. A missing value or unknown label is an empty cell."""
    names, kinds = zip(*part.columns(), strict=True)
    check_size("for CSV (ARFF and MATLAB stay sparse)", len(part.ids), len(names), dense=True)
    arrays: list[pa.Array] = []
    for column in Inputs.of(part.X).named.values():
        arrays += [pa.array(column)] if isinstance(column, list) else map(_array, _dense(column).T)
    arrays = [
        pa.array(categories).take(array.cast(pa.int64())) if categories else array
        for array, categories in zip(arrays, kinds, strict=True)
    ]
    _write_table(folder / f"{part.name}_features.csv", part.ids, names, arrays)
    _write_labels(folder, part)


def write_arff(folder: Path, part: Part) -> None:
    """`<part>.arff` as MEKA and Mulan read it, with `?` for test labels; the ids stand in files beside it."""
    columns, labels = [*part.columns()], part.labels.space.names
    columns += [(name, ("0", "1")) for name in labels]
    lines = [f"@relation '{part.name}: -C -{len(labels)}'"]
    for name, categories in columns:
        kind = f"{{{','.join(map(_quoted, categories))}}}" if categories else "numeric"
        lines.append(f"@attribute {_quoted(name)} {'string' if categories is None else kind}")
    with (folder / f"{part.name}.arff").open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in (*lines, "@data"))
        file.writelines(f"{line}\n" for line in _arff_rows(part, [kind for _, kind in columns]))
    listed = "".join(f"<label name={quoteattr(name)}></label>\n" for name in labels)
    xml = f'<labels xmlns="http://mulan.sourceforge.net/labels">\n{listed}</labels>\n'
    (folder / "labels.xml").write_text(xml, "utf-8")
    _write_table(folder / f"{part.name}_ids.csv", part.ids, [], [])
    if part.name == TEST:
        _write_labels(folder, part)


def write_matlab(folder: Path, part: Part) -> None:
    """`<part>.mat` with `ids`, `X`, `label_names` and `Y`, which for test rows is in `test_labels.mat`."""
    from scipy.io import savemat

    def cells(texts: Sequence[str]) -> np.ndarray:
        return np.array(texts, object).reshape(-1, 1)

    names = {"ids": cells(part.ids), "label_names": cells(part.labels.space.names)}
    features = {}
    for view, column in Inputs.of(part.X).named.items():
        variable = "X" if view == SOLE else re.sub(r"\W", "_", f"X_{view}", flags=re.ASCII)
        features[variable] = cells(column) if isinstance(column, list) else _doubles(column)
        if categories := getattr(column, "categories", None):
            features["categorical"] = np.array(sorted(categories)) + 1.0
    labels = {"Y": _label_values(part.labels)}
    files: Mapping[str, Mapping[str, object]] = (
        {TEST: features, "test_labels": labels} if part.name == TEST else {part.name: features | labels}
    )
    for name, variables in files.items():
        savemat(folder / f"{name}.mat", {**names, **variables}, do_compression=True)


WRITERS = {"csv": write_csv, "arff": write_arff, "matlab": write_matlab}


def _doubles(table: object) -> np.ndarray:
    return table.astype(np.float64) if isinstance(table, sparse.csr_matrix) else np.asarray(table, np.float64)


def _dense(table: object) -> np.ndarray:
    return _doubles(table.toarray() if isinstance(table, sparse.csr_matrix) else table)


def _array(values: np.ndarray) -> pa.Array:
    return pa.array(values, mask=np.isnan(values))


def _label_values(labels: Labels) -> np.ndarray:
    check_size("the labels, written in full", *labels.shape, dense=True)
    values = labels.dense()
    return np.where(values == UNKNOWN, np.nan, values)


def _write_labels(folder: Path, part: Part) -> None:
    arrays = [*map(_array, _label_values(part.labels).T)]
    _write_table(folder / f"{part.name}_labels.csv", part.ids, part.labels.space.names, arrays)


def _write_table(path: Path, ids: list[str], names: Sequence[str], arrays: list[pa.Array]) -> None:
    arrays = [column_as_text(one) if one.type == pa.string() else one for one in (pa.array(ids), *arrays)]
    pyarrow.csv.write_csv(pa.table(arrays, names=[ID, *map(as_text, names)]), path)


def _quoted(text: str) -> str:
    return text if re.fullmatch(r"\w+", text, re.ASCII) else f"'{text.translate(ARFF_ESCAPES)}'"


def _arff_rows(part: Part, kinds: list[Sequence[str] | None]) -> Iterator[str]:
    def word(value: str | float, categories: Sequence[str] | None) -> str:
        if isinstance(value, str):
            return _quoted(value)
        return "?" if value != value else _quoted(categories[int(value)]) if categories else repr(value)

    inputs = Inputs.of(part.X)
    for block in row_blocks(len(part.ids), len(kinds)):
        Y = _label_values(part.labels[block]) + (np.nan if part.name == TEST else 0)
        blocks = [
            np.array(column, object)[:, None] if isinstance(column, list) else _dense(column)
            for column in inputs[block].named.values()
        ]
        for row in np.hstack([*blocks, Y]):
            if inputs.kind == "sparse":
                places = np.flatnonzero(row).tolist()
                yield f"{{{','.join(f'{n} {word(float(row[n]), kinds[n])}' for n in places)}}}"
            else:
                yield ",".join(map(word, row.tolist(), kinds))
