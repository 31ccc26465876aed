"""Matching new features to those of a fit: a frame's columns by name, and categories by value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from mlcbench.data import frames
from mlcbench.data.checks import as_features
from mlcbench.data.features import SOLE, Column, Features, Inputs, count_rows, with_categories
from mlcbench.data.labels import Labels
from mlcbench.errors import InputError


@dataclass(eq=False)
class Matching:
    """What a fit remembers of its raw features. Each mapping has an entry for a view, or for SOLE."""

    names: dict[str, list[str] | None] = field(default_factory=dict)  # the columns of a frame
    layouts: dict[str, dict[str, Any] | None] = field(default_factory=dict)  # how that frame was read
    categories: dict[str, dict[int, list[str]]] = field(default_factory=dict)

    @classmethod
    def of(cls, X: Features) -> Self:
        """For features that came from no frame."""
        named = Inputs.of(X).named
        return cls(categories={view: dict(getattr(named[view], "categories", {})) for view in named})

    @classmethod
    def read(cls, X: object, labels: Labels) -> tuple[Self, Features]:
        """From whatever a caller passed to `fit`, which is given back as features."""
        names, layouts, named = {}, {}, _by_view(X)
        for view, part in named.items():
            if frames.is_frame(part):
                require_rows(len(part), labels)
                names[view] = frames.column_names(part)
                named[view], layouts[view] = frames.read_training_frame(part, labels)
        features = _as_features(named, X)
        require_rows(count_rows(features), labels)
        if (shape := getattr(features, "shape", ()))[1:] == (0,):
            raise InputError(f"X has 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
        return cls(names, layouts, cls.of(features).categories), features

    def matched(self, X: object) -> Features:
        """New features, with the columns and category codes of the fit."""
        named = _by_view(X)
        for view, part in named.items():
            if frames.is_frame(part):
                named[view] = frames.read_frame_like(part, self.names.get(view), self.layouts.get(view))
        inputs = Inputs.of(_as_features(named, X))
        recoded = {view: self._recoded(view, column) for view, column in inputs.named.items()}
        return replace(inputs, named=recoded).features

    def _recoded(self, view: str, column: Column) -> Column:
        own: Mapping[int, list[str]] = getattr(column, "categories", {})
        fitted = self.categories.get(view)
        if not own or not fitted or own == fitted:
            return column
        if own.keys() != fitted.keys():
            raise InputError("X has categories in other columns than the fit had; read it with load_like")
        table = np.array(column)
        for place, values in own.items():
            code_of = {value: code for code, value in enumerate(fitted[place])}
            codes = np.array([*(code_of.get(value, np.nan) for value in values), np.nan])
            table[:, place] = codes[np.nan_to_num(table[:, place], nan=-1).astype(np.intp)]
        return with_categories(table, fitted)


def require_rows(rows: int, labels: Labels) -> None:
    """Raise InputError unless the labels are of so many rows."""
    if rows != len(labels):
        raise InputError(f"X has {rows} rows but Y has {len(labels)}")


def _as_features(named: dict[str, Any], X: object) -> Features:
    """The parts that `_by_view` gave of X, together again."""
    return as_features(replace(X, named=named) if isinstance(X, Inputs) else named.get(SOLE, named))


def _by_view(X: object) -> dict[str, Any]:
    return dict(X.named if isinstance(X, Inputs) else X if isinstance(X, dict) else {SOLE: X})
