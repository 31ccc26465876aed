"""`auto` at many labels: sources propose candidates for each row, and boosted trees rank them."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from mlcbench.data.features import Features, Views
from mlcbench.data.labels import UNKNOWN
from mlcbench.data.predictions import TopK
from mlcbench.methods.auto.candidates import Names, Neighbours, Source, Trees, best_of
from mlcbench.methods.auto.inputs import OUTLIER, TABLE_WEIGHT
from mlcbench.methods.auto.task import check_deadline
from mlcbench.methods.auto.terms import Terms
from mlcbench.methods.training import Training
from mlcbench.numerics.blocks import row_blocks
from mlcbench.numerics.compiled import check_indices
from mlcbench.numerics.distances import TINY
from mlcbench.numerics.thresholds import Listing, best_threshold
from mlcbench.numerics.trees import boosted
from mlcbench.numerics.trees.bins import Bins
from mlcbench.preprocess.scaling import Scaler, unit_rows

HELD_SHARE, HELD_ROWS = 0.2, 8000  # the ranking is learned on the smaller of the two
CANDIDATES = 64
# A source gives the label at a rank, from 0, its weight over RANK_OFFSET + rank. The best sums win.
RANK_OFFSET, FORM_WEIGHTS = 2, {"terms": 1.0, "vectors": 1.0, "titles": 0.3, "text": 0.3}
ROUNDS, TREE_SIZE = 70, 2.0
BLOCK_ROWS = 1024


class Ranker:
    """P(label | x) = σ(boosted trees on what each source knows about the pair), and 0 for other labels.

    The trees learn from held-out rows, whose candidates come from sources that were fitted on the rest.
    The sources are then fitted again on all rows.
    """

    def fit(self, data: Training[Views], decide_for: str, seed: int, deadline: float) -> float:
        """Learn, and give the best threshold for `decide_for`. Raises OutOfTime past the `deadline`."""
        forms = self._forms(data.X, fitting=True)
        self.sources: list[tuple[str, Source[Any]]] = [("terms", Trees(seed))]
        self.sources += [(name, Neighbours()) for name in forms.named if name != "text"]
        if "text" in forms.named and data.label_texts:
            self.sources.append(("text", Names(data.label_texts)))
        data = replace(data, X=forms, validation=None)
        fitted, held = data.hold_out(min(HELD_SHARE, HELD_ROWS / data.originals), seed)
        self._fit_sources(fitted, deadline)
        del fitted
        parts = [self._pairs(held.X[rows]) for rows in row_blocks(len(held.X), 1, cells=BLOCK_ROWS)]
        labels, fused = (np.vstack([getattr(top, name) for top, _ in parts]) for name in ("labels", "scores"))
        candidates, pairs = TopK(labels, fused, len(self.support)), np.vstack([pairs for _, pairs in parts])
        del parts
        truth = np.where(fused > 0, candidates.listed(held.truth.signed()), UNKNOWN)
        check_deadline(deadline)
        self._fit_ranking(pairs, truth.ravel(), np.random.default_rng(seed))
        listing = Listing(labels, held.truth.positives.getnnz(axis=1), held.truth.support)
        threshold = best_threshold(truth, self._ranked(candidates, pairs), decide_for, listing)
        del pairs
        self._fit_sources(data, deadline)
        return threshold

    def probabilities(self, X: Views) -> sparse.csr_matrix:
        """Rows x labels, for new rows. Only their candidates have a cell."""
        parts = [sparse.csr_matrix((0, len(self.support)), dtype=np.float32)]
        for rows in row_blocks(len(X), 1, cells=BLOCK_ROWS):
            candidates, pairs = self._pairs(self._forms(X[rows], fitting=False))
            parts.append(candidates.matrix(self._ranked(candidates, pairs)))
        return sparse.vstack(parts, format="csr")

    def check_loaded(self) -> None:
        """Raise ValueError if the trees are damaged."""
        _, ends, splits, values = self.ranking
        check_indices(ends, 0, min(len(splits), len(values)) + 1)
        check_indices(splits, boosted.ROOT, np.iinfo(np.int16).max)

    def _forms(self, X: Views, fitting: bool) -> Views:
        """Rows of length 1 as `terms`, and as `titles` if there is `text`. Text and `vectors` stay."""
        forms: dict[str, Features] = {name: X[name] for name in X.named if name != "table"}
        if "table" in X.named:
            if fitting:
                self.scaler = Scaler("auto").fit(X["table"])
            table = self.scaler.transform(X["table"])
            table = sparse.csr_matrix(table) if self.scaler.mostly_zero_ else table.clip(-OUTLIER, OUTLIER)
            forms["terms"] = unit_rows(table).astype(np.float32)
        if "text" in X.named:
            if fitting:
                self.terms = Terms()
            terms = (self.terms.fit_transform if fitting else self.terms.transform)(X["text"])[0]
            forms["titles"] = self.terms.titles(terms)
            if "table" in X.named:
                terms = unit_rows(
                    sparse.hstack([terms, TABLE_WEIGHT * sparse.csr_matrix(forms["terms"])], "csr")
                )
            forms["terms"] = terms
        return Views(forms)

    def _fit_sources(self, data: Training[Views], deadline: float) -> None:
        Y = data.truth.positives
        self.support = data.truth.support
        self.company = (Y.T @ Y.getnnz(axis=1)) / np.maximum(self.support, 1)  # its rows' mean label count
        for form, source in self.sources:
            check_deadline(deadline)
            source.fit(data.X[form], Y)

    def _pairs(self, forms: Views) -> tuple[TopK, np.ndarray]:
        """The candidates with their fused ranks, and a row of features for each."""
        proposals, votes = [source.propose(forms[form]) for form, source in self.sources], []
        for (form, _), (best, _) in zip(self.sources, proposals, strict=True):
            by_rank = FORM_WEIGHTS[form] / (RANK_OFFSET + np.arange(best.k))
            votes.append(best.matrix(by_rank * (best.scores > 0)))
        candidates = best_of(sum(votes), CANDIDATES)
        is_proposed = candidates.scores > 0
        features = [self.support[candidates.labels], self.company[candidates.labels]]
        for values in [
            candidates.scores,
            *(part for each in proposals for part in each.evidence(candidates)),
        ]:
            best_value = (values * is_proposed).max(axis=1, keepdims=True)
            features += [values, values / (best_value + TINY**2)]
        pairs = np.stack(features, axis=2, dtype=np.float32) * is_proposed[..., None]
        return candidates, pairs.reshape(-1, len(features))

    def _fit_ranking(self, pairs: np.ndarray, truth: np.ndarray, rng: np.random.Generator) -> None:
        self.bins = Bins(pairs[truth != UNKNOWN] if (truth != UNKNOWN).any() else pairs)
        y, used = (truth > 0).astype(np.float32), (truth != UNKNOWN).astype(np.float32)
        baseline = float(np.log((y.sum() + 0.5) / (used.sum() - y.sum() + 0.5)))
        data = boosted.boosting_data(self.bins.transform(pairs), rng)
        splits, values = boosted.boost(data, y, used, baseline, ROUNDS, TREE_SIZE, rng)
        self.ranking = np.array([baseline]), np.array([len(values)]), splits, values

    def _ranked(self, candidates: TopK, pairs: np.ndarray) -> np.ndarray:
        logits = boosted.logits(self.bins.transform(pairs).codes, *self.ranking)
        return expit(logits).reshape(candidates.labels.shape) * (candidates.scores > 0)
