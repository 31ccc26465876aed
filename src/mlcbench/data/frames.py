"""Data frames as features, with their columns matched by name. Any library with Arrow's interface serves."""

from collections import Counter
from typing import Any

import numpy as np

from mlcbench.data.labels import Labels
from mlcbench.errors import InputError

Frame = Any  # of pandas, Polars or Arrow, none of which a fit on arrays should import


def is_frame(X: object) -> bool:
    """A pandas Series also has Arrow's interface, but no columns."""
    return hasattr(X, "columns") and (hasattr(X, "__arrow_c_stream__") or hasattr(X, "iloc"))


def column_names(frame: Frame) -> list[str] | None:
    """None if the columns are only numbered, as those of `pandas.DataFrame(array)` are."""
    names = list(getattr(frame, "column_names", None) or frame.columns)
    if not any(isinstance(name, str) for name in names):
        return None
    for name, count in Counter(map(str, names)).most_common(1):
        if count > 1:
            raise InputError(f"two columns are named {name!r}")
    return list(map(str, names))


def positions_of(wanted: list[str], names: list[str], what: str) -> list[int]:
    """Where each of the `wanted` columns is among the `names` of the frame called `what`."""
    position = {name: place for place, name in enumerate(names)}
    if missing := [name for name in wanted if name not in position]:
        more = f" and {len(missing) - 1:,} more" if missing[1:] else ""
        raise InputError(f"{what} lacks the column {missing[0]!r}{more}, which the model was fitted on")
    return [position[name] for name in wanted]


def read_training_frame(frame: Frame, labels: Labels) -> tuple[object, dict[str, Any] | None]:
    """The frame's features, and the layout that gives later frames the same; None if all are numbers.

    Columns of numbers and categories are always features. The table reader judges the others.
    """
    if (numbers := as_numbers(frame)) is not None:
        return numbers, None
    import pyarrow as pa

    from mlcbench.data.readers.table.cells import Dialect, Wanted
    from mlcbench.data.readers.table.opening import open_table
    from mlcbench.data.readers.table.options import TableOptions
    from mlcbench.data.readers.table.reader import apply_schema
    from mlcbench.data.readers.table.schema import infer_schema

    table = _as_arrow(frame)
    raw = open_table(table, Dialect(), Wanted())
    options = TableOptions(
        keep=[name for name, column in raw.columns.items() if not column.is_text],
        categorical=[field.name.strip() for field in table.schema if pa.types.is_dictionary(field.type)],
    )
    schema = infer_schema(raw, options, labels)[0]
    schema.id = None
    return apply_schema(raw, schema)[0], schema.saved()


def read_frame_like(frame: Frame, names: list[str] | None, layout: dict[str, Any] | None) -> object:
    """The features of a new frame, by the column `names` and the `layout` of the one that was fitted on."""
    if layout is None:
        if names and (own := column_names(frame)):
            places = positions_of(names, own, "X")
            frame = frame.iloc[:, places] if hasattr(frame, "iloc") else _as_arrow(frame).select(places)
        return frame if (numbers := as_numbers(frame)) is None else numbers
    from mlcbench.data.readers.table.options import FileOptions
    from mlcbench.data.readers.table.reader import apply_schema, open_like
    from mlcbench.data.readers.table.schema import Schema

    if names and hasattr(frame, "iloc"):  # another column may hold what Arrow cannot
        frame = frame.loc[:, frame.columns.astype(str).isin(names)]
    schema = Schema.of(layout)
    return apply_schema(open_like(_as_arrow(frame), schema, FileOptions()), schema)[0]


def as_numbers(frame: Frame) -> np.ndarray | None:
    """The frame as a float64 array with NaN where a value is missing, or None unless all are numbers."""
    if hasattr(frame, "iloc"):
        is_numeric = all(dtype.kind in "biuf" for dtype in frame.dtypes)
        return frame.to_numpy(np.float64, na_value=np.nan) if is_numeric else None
    table = _as_arrow(frame)
    if not all(map(_is_number, table.schema.types)):
        return None
    return np.array([column.cast("float64", safe=False) for column in table.columns], np.float64).T


def _as_arrow(frame: Frame) -> Any:
    import pyarrow as pa

    try:
        return (
            pa.Table.from_pandas(frame, preserve_index=False) if hasattr(frame, "iloc") else pa.table(frame)
        )
    except (pa.ArrowException, TypeError) as error:
        raise InputError(f"the frame cannot be read: {'; '.join(map(str, error.args))}") from None


def _is_number(kind: object) -> bool:
    from pyarrow import types

    return any(test(kind) for test in (types.is_integer, types.is_floating, types.is_boolean, types.is_null))
