"""The rows from which the report explains a method's errors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlcbench.data.features import Features, Inputs, form_of
from mlcbench.evaluate.diagnosis import Diagnosis
from mlcbench.preprocess.tfidf import Tfidf

MOST_COLUMNS = 20_000
LEAST_ROWS = 3  # a word or a category must be in so many to stand for a label


@dataclass(frozen=True, eq=False)
class Tested:
    """One method's output for the tested rows of a data set, or for a sample of its rows and labels.

    whole: the numbers of tested rows and of labels that the sample was drawn from.
    """

    diagnosis: Diagnosis
    ids: list[str]
    X: Features
    feature_names: list[str]
    whole: tuple[int, int]

    @property
    def texts(self) -> list[str] | None:
        """Each row's text, if the data set has text."""
        columns = Inputs.of(self.X).named.values()
        return next((each for each in columns if isinstance(each, list) and form_of(each) == "text"), None)

    def columns(self, with_contents: bool) -> tuple[list[str], sparse.csr_matrix]:
        """The names and values of numeric features; and `with_contents`, also of words and categories."""
        parts: list[tuple[list[str], sparse.csr_matrix]] = [([], sparse.csr_matrix((len(self.ids), 0)))]
        for column in Inputs.of(self.X).named.values():
            if form_of(column) == "table":
                parts += self._table_columns(column, with_contents)
            elif with_contents and self.texts and column is self.texts:
                words = Tfidf(LEAST_ROWS, MOST_COLUMNS)
                matrix = words.fit_transform(self.texts)
                parts.append(([*words.columns_], matrix[:, : len(words.columns_)]))
        return [name for names, _ in parts for name in names], sparse.hstack([X for _, X in parts], "csr")

    def _table_columns(
        self, X: np.ndarray | sparse.csr_matrix, with_contents: bool
    ) -> Iterator[tuple[list[str], sparse.csr_matrix]]:
        def name(column: int) -> str:
            is_named = len(self.feature_names) == X.shape[1]
            return self.feature_names[column] if is_named else f"feature {column + 1}"

        categories = getattr(X, "categories", {})
        for column, values in categories.items() if with_contents else ():
            codes = np.asarray(X[:, column])
            rows = np.flatnonzero(~np.isnan(codes))
            ones = sparse.csr_matrix(
                (np.ones(len(rows)), (rows, codes[rows].astype(int))), (len(codes), len(values))
            )
            common = np.flatnonzero(ones.getnnz(axis=0) >= LEAST_ROWS)[:MOST_COLUMNS]
            yield [f"{name(column)} = {values[code]}" for code in common], ones[:, common]
        if isinstance(X, np.ndarray):
            kept = np.setdiff1d(np.arange(X.shape[1]), [*categories])[:MOST_COLUMNS]
            masked = np.ma.masked_invalid(np.asarray(X)[:, kept])
            numbers = sparse.csr_matrix((masked - masked.mean(axis=0)).filled(0))
        else:
            kept = np.argsort(-X.getnnz(axis=0), kind="stable")[:MOST_COLUMNS]
            numbers = X[:, kept]
            numbers.data = np.nan_to_num(numbers.data)
        yield [*map(name, kept)], numbers
