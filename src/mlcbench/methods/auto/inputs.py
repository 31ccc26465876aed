"""The forms in which the members see the features, whatever kind of data they came from."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from mlcbench.data.features import Features, Views
from mlcbench.numerics.matrices import Matrix, column_counts, to_dense
from mlcbench.numerics.trees.bins import Binned, Bins
from mlcbench.preprocess.scaling import SPARSE_DENSITY, Scaler, unit_rows
from mlcbench.preprocess.tfidf import idf

TABLE_WEIGHT = 0.5  # of numbers beside text, whose rows have length 1
OUTLIER = 1e4  # standard deviations; farther values would overflow single precision when squared
# Beside indicators, dense columns make a table dense if they hold at least this share of its non-zero values.
LEAST_DENSE_SHARE = 0.25

Forms: TypeAlias = dict[str, Matrix | Binned]


def text_and_table(X: Features) -> Views:
    """Any features as one `text` view, one `table` view, or both."""
    views = [X[name] for name in sorted(X.named)] if isinstance(X, Views) else [X]
    texts = [view for view in views if isinstance(view, list)]
    tables = [view for view in views if not isinstance(view, list)]
    named: dict[str, Features] = {}
    if texts:
        named["text"] = ["\n".join(pieces) for pieces in zip(*texts, strict=True)]
    if tables:
        named["table"] = (
            sparse.hstack(list(map(sparse.csr_matrix, tables)), "csr") if tables[1:] else tables[0]
        )
    return Views(named)


class Inputs:
    """Gives a dict with `bins` for the trees, and:

    dense numbers    `standard` scores, `ranks`, and `centred` values in their own units
    sparse numbers   `unit` rows, also as `terms`, and their square roots weighted by `rarity`
    text             `terms` for the linear member and, without pairs of words, `rarity`

    Rare indicators beside dense numbers, such as a category's, are appended to the dense forms.
    Numbers beside text are appended to the text's forms. `vectors` (embeddings) pass through.
    """

    def fit_transform(self, X: Views) -> Forms:
        """Learn from the training rows X, and give their forms."""
        return self._forms(X, fitting=True)

    def transform(self, X: Views) -> Forms:
        """The forms of new rows."""
        return self._forms(X, fitting=False)

    def _forms(self, X: Views, fitting: bool) -> Forms:
        named = X.named
        table = named.get("table")
        if fitting and table is not None:
            self.indicators = np.zeros(0, np.intp) if "text" in named else _indicators_beside_numbers(table)
            self.scaler = Scaler("auto").fit(self._numbers(table))
        forms: Forms = {"bins": table}
        if "text" in named:
            forms = self._of_text(X["text"], table, fitting)
        if fitting:
            self.bins = Bins(forms["bins"])
        forms["bins"] = binned = self.bins.transform(forms["bins"])
        if "text" in named:
            return forms | ({"vectors": named["vectors"]} if "vectors" in named else {})
        if self.scaler.mostly_zero_:
            return forms | self._of_sparse(table, fitting)
        return forms | self._of_dense(table, binned.codes.T, fitting)

    def _of_text(self, texts: list[str], table: Matrix | None, fitting: bool) -> dict[str, Matrix]:
        from mlcbench.methods.auto.terms import Terms

        if fitting:
            self.terms = Terms()
        matrices = self.terms.fit_transform(texts) if fitting else self.terms.transform(texts)
        forms = dict(zip(("terms", "rarity", "bins"), matrices, strict=True))
        if table is None:
            return forms
        length = 1 if self.scaler.mostly_zero_ else np.sqrt(table.shape[1])
        scaled = sparse.csr_matrix(self._scaled(table)) * (TABLE_WEIGHT / length)
        beside = {"terms": scaled, "rarity": scaled, "bins": sparse.csr_matrix(table)}
        return {name: sparse.hstack([beside[name], form], "csr") for name, form in forms.items()}

    def _of_sparse(self, table: Matrix, fitting: bool) -> dict[str, Matrix]:
        unit = sparse.csr_matrix(self._scaled(table))
        unit.eliminate_zeros()
        if fitting:
            self.idf = idf(unit.getnnz(axis=0), unit.shape[0]).astype(np.float32)
        rarity = unit.copy()
        rarity.data = np.sign(unit.data) * np.sqrt(np.abs(unit.data)) * self.idf[unit.indices]
        return {"unit": unit, "terms": unit, "rarity": unit_rows(rarity)}

    def _of_dense(self, table: Matrix, codes: np.ndarray, fitting: bool) -> dict[str, Matrix]:
        standard = to_dense(self._scaled(self._numbers(table)))
        ranks = codes[:, ~np.isin(self.bins.columns, self.indicators)].astype(np.float32, order="C")
        if fitting:
            self.rank_means, self.rank_spreads = ranks.mean(axis=0), np.maximum(ranks.std(axis=0), 1e-3)
        ranks -= self.rank_means
        ranks /= self.rank_spreads
        units = (self.scaler.spreads_ / self.scaler.spreads_.max()).astype(np.float32)
        forms = {"standard": standard, "ranks": ranks, "centred": standard * units}
        if not len(self.indicators):
            return forms
        indicators = sparse.csr_matrix(table[:, self.indicators], dtype=np.float32)
        if fitting:
            self.indicator_weight = max(1.0, float(standard.size / indicators.nnz) ** 0.5)
        # One kernel gives the indicators as much weight as all the numbers, and the others that of one.
        weights = {
            "standard": self.indicator_weight,
            "ranks": 1,
            "centred": float(np.sqrt(np.mean(units**2))),
        }
        return {
            name: sparse.hstack([sparse.csr_matrix(form), weights[name] * indicators], "csr")
            for name, form in forms.items()
        }

    def _numbers(self, table: Matrix) -> Matrix:
        return (
            table[:, np.delete(np.arange(table.shape[1]), self.indicators)] if len(self.indicators) else table
        )

    def _scaled(self, table: Matrix) -> Matrix:
        scaled = self.scaler.transform(table)
        return (scaled if sparse.issparse(scaled) else scaled.clip(-OUTLIER, OUTLIER)).astype(np.float32)


def _indicators_beside_numbers(table: Matrix) -> np.ndarray:
    """The mostly-zero 0/1 columns of a table that is dense without them; otherwise none."""
    filled, sparse_below = column_counts(table), SPARSE_DENSITY * table.shape[0]
    indicators = (filled < sparse_below) & (column_counts(table == 1) == filled)
    rest = filled[~indicators]
    dense = len(rest) and rest.mean() >= sparse_below and rest.sum() >= LEAST_DENSE_SHARE * filled.sum()
    return np.flatnonzero(indicators & bool(dense and filled[indicators].any()))
