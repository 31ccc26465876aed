"""Metrics of the first few labels of each row's ranking. Top-k scores are enough for them."""

import numpy as np

from mlcbench.evaluate.base import Batch, Ratios, Terms


class TopLabels(Ratios):
    """Means over the rows that have a known label; for `one_error` and `recall@k`, a true one."""

    def terms(self, batch: Batch) -> Terms:
        ranks, labelled, judged = batch.ranks, batch.true > 0, batch.known > 0
        terms: Terms = {}
        for name, metric in self.setting.metrics.items():
            k = metric.depth
            match name.partition("@")[0]:
                case "one_error":
                    terms[name] = labelled - ranks.summed(ranks.place == 1), labelled
                case "p":
                    terms[name] = ranks.summed(ranks.place <= k) / k, judged
                case "recall":
                    terms[name] = ranks.summed(ranks.place <= k) / np.maximum(batch.true, 1), labelled
                case "ndcg":
                    terms[name] = ranks.ndcg(k, batch.true), judged
        return terms
