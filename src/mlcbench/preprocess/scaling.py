"""Filling in missing values, encoding categories and scaling, all fitted on training rows."""

from typing import Self

import numpy as np
from scipy import sparse

from mlcbench.errors import Declined, unknown_name
from mlcbench.numerics.matrices import Matrix, column_counts, to_dense
from mlcbench.preprocess.steps import Step

SCALES = ("none", "unit", "standard", "minmax", "auto")
# Below this share of non-zero values, features are treated as counts of words or the like.
SPARSE_DENSITY = 0.2
MEASURED_SHARE = 0.5  # among such features, a column with more non-zero values is a measurement
ROUNDING = 1e-12  # a column that varies by less than this share of its mean is constant
MAX_DENSE_CELLS = 500_000_000
MAX_DENSE_ENCODED = 1000  # a table with more columns once its categories are encoded is made sparse


def unit_rows(X: Matrix) -> Matrix:
    """Scale each row to length 1. All-zero rows stay zero."""
    if not sparse.issparse(X):
        lengths = np.sqrt(np.einsum("ij,ij->i", X, X))
        return X / np.where(lengths > 0, lengths, 1)[:, None]
    X = X.copy()
    lengths = np.sqrt(np.asarray(X.power(2).sum(axis=1)).ravel())
    X.data /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(X.indptr))
    return X


def dense_or_decline(X: Matrix, purpose: str) -> np.ndarray:
    """X as an array. Raises Declined, naming the `purpose`, if a sparse X has too many cells for that."""
    rows, columns = X.shape
    if sparse.issparse(X) and rows * columns > MAX_DENSE_CELLS:
        raise Declined(f"{purpose} needs a dense {rows:,} x {columns:,} matrix")
    return to_dense(X)


class Scaler(Step[Matrix, Matrix]):
    """Imputes the training mean, scales the numeric columns and one-hot encodes the coded ones.

    `unit` gives rows of length 1; `standard` gives columns of mean 0 and variance 1; `auto` is `unit`
    for mostly-zero data and `standard` otherwise. The result never depends on whether the values
    arrived in a dense or a sparse matrix.

    `minmax` maps each column's training range to [0, 1]. In mostly-zero data, a mostly-zero column with
    negative values is only divided by its range, so that its zeros stay zeros.
    """

    takes, gives = "table", "table"

    def __init__(self, scale: str) -> None:
        if scale not in SCALES:
            raise unknown_name("scale", scale, SCALES)
        self.scale = scale

    def fit(self, X: Matrix) -> Self:
        self.codes_ = [(column, _seen_codes(X[:, column])) for column in getattr(X, "categories", {})]
        X = self._numeric(X)
        self.means_ = _means_of_present(X)
        X = self._imputed(X)
        filled = column_counts(X) / X.shape[0]
        self.mostly_zero_ = bool(filled.size and filled.mean() < SPARSE_DENSITY)
        self.standardise_ = self.scale == "standard" or (self.scale == "auto" and not self.mostly_zero_)
        self.spreads_ = np.ones(X.shape[1])
        if self.standardise_:
            spreads = dense_or_decline(X, "standardising").std(axis=0)
            varies = spreads > ROUNDING * np.abs(self.means_)
            self.spreads_[varies] = spreads[varies]
        elif self.scale == "minmax":
            lows, highs = to_dense(X.min(axis=0)).ravel(), to_dense(X.max(axis=0)).ravel()
            varies = highs - lows > ROUNDING * np.abs(self.means_)
            self.spreads_[varies] = (highs - lows)[varies]
            self.lows_ = np.where(filled > MEASURED_SHARE, lows, 0) if self.mostly_zero_ else lows
        elif self.scale == "auto" and (measured := filled > MEASURED_SHARE).any():
            # A measurement such as an income, among counts and flags, would take up a whole unit row.
            self.spreads_[measured] = np.maximum(1, np.abs(to_dense(X[:, measured])).max(axis=0))
        return self

    def transform(self, X: Matrix) -> Matrix:
        indicators = [_one_hot(np.asarray(X[:, column]), codes) for column, codes in self.codes_]
        X = self._imputed(self._numeric(X))
        if self.standardise_:
            X = (to_dense(X) - self.means_) / self.spreads_
        elif self.scale == "minmax" and not sparse.issparse(X):
            X = (X - self.lows_) / self.spreads_
        elif self.scale in ("minmax", "auto"):
            X = sparse.csr_matrix(X, copy=True)
            if self.scale == "minmax" and self.lows_.any():
                X = X - sparse.csr_matrix(np.ones((X.shape[0], 1))) @ sparse.csr_matrix(self.lows_)
            X.data /= self.spreads_[X.indices]
        if indicators:
            X = sparse.hstack([sparse.csr_matrix(X), *indicators], format="csr")
            X = X.toarray() if X.shape[1] <= MAX_DENSE_ENCODED else X
        return unit_rows(X) if self.scale in ("unit", "auto") and not self.standardise_ else X

    def _numeric(self, X: Matrix) -> Matrix:
        if sparse.issparse(X):
            return X
        coded = [column for column, _ in self.codes_]
        return np.delete(np.asarray(X), coded, axis=1) if coded else np.asarray(X)

    def _imputed(self, X: Matrix) -> Matrix:
        missing = np.isnan(X.data if sparse.issparse(X) else X)
        if not missing.any():
            return X
        if not sparse.issparse(X):
            return np.where(missing, self.means_, X)
        X = X.copy()
        X.data[missing] = self.means_[X.indices[missing]]
        return X


def _means_of_present(X: Matrix) -> np.ndarray:
    if sparse.issparse(X):
        missing = np.isnan(X.data)
        sums = np.bincount(X.indices, np.where(missing, 0, X.data), X.shape[1])
        absent = np.bincount(X.indices[missing], minlength=X.shape[1])
    else:
        sums, absent = np.nansum(X, axis=0), np.isnan(X).sum(axis=0)
    return sums / np.maximum(X.shape[0] - absent, 1)


def _seen_codes(column: np.ndarray) -> np.ndarray:
    column = np.asarray(column)
    return np.unique(column[~np.isnan(column)])


def _one_hot(column: np.ndarray, codes: np.ndarray) -> Matrix:
    """A missing value, or one that training did not see, sets no indicator."""
    rows = np.flatnonzero(np.isin(column, codes))
    cells = rows, np.searchsorted(codes, column[rows])
    return sparse.csr_matrix((np.ones(len(rows)), cells), shape=(len(column), len(codes)))
