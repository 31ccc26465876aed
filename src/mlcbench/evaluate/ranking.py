"""Metrics of each row's ranking of all its labels. They follow from the ranks of the true labels alone."""

import numpy as np

from mlcbench.evaluate.base import Batch, Ratios, Terms


class Ranking(Ratios):
    """Means over the rows that have a true label."""

    def terms(self, batch: Batch) -> Terms:
        ranks, true = batch.ranks, batch.true
        labelled, pairs = true > 0, true * (batch.known - true)
        misordered_halving_ties = ranks.summed(ranks.rank - ranks.tied / 2) - true * (true + 1.0) / 2
        coverage = np.zeros(len(true))
        coverage[labelled] = ranks.rank[np.cumsum(true)[labelled] - 1] - 1
        return {
            "average_precision": (ranks.average_precision(), labelled),
            "ranking_loss": (ranks.summed(ranks.false_before) / np.maximum(pairs, 1), labelled),
            "coverage": (coverage, labelled),
            "coverage_normalised": (coverage / batch.labels.shape[1], labelled),
            "example_auc": (
                (pairs - misordered_halving_ties) / np.maximum(pairs, 1) * (pairs > 0),
                pairs > 0,
            ),
        }
