"""Metrics that tell rare labels from common ones, by how often the training rows have them."""

import numpy as np

from mlcbench.data.labels import Labels
from mlcbench.evaluate.base import Batch, Ratios, Setting, Terms

BANDS = ("head", "middle", "tail")
# The constants of Jain, Prabhu and Varma (KDD 2016) for data sets in general.
PROPENSITY_A, PROPENSITY_B = 0.55, 1.5


def inverse_propensities(training: Labels) -> np.ndarray:
    """1 + (ln N − 1) · ((B + 1) / (Nₗ + B))^A for a label that Nₗ of the N `training` rows have."""
    scale = max(np.log(len(training)) - 1, 0)
    return 1 + scale * ((PROPENSITY_B + 1) / (training.support + PROPENSITY_B)) ** PROPENSITY_A


def frequency_bands(support: np.ndarray) -> np.ndarray:
    """Each label's place in BANDS, from its number of positive rows.

    From the commonest label down, each band takes a third of all positives. Equal labels stay together.
    """
    falling = -np.sort(-support)
    in_commoner_labels = (np.cumsum(falling) - falling)[np.searchsorted(-falling, -support)]
    return np.minimum(len(BANDS) * in_commoner_labels // max(support.sum(), 1), len(BANDS) - 1)


class RareLabels(Ratios):
    """The base of these metrics."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        assert setting.training is not None
        self.worth = inverse_propensities(setting.training)
        rarest_first = np.argsort(-self.worth)
        self.falling_worth, self.rarity = self.worth[rarest_first], np.empty_like(rarest_first)
        self.rarity[rarest_first] = np.arange(len(rarest_first))  # each label's place, from the rarest
        bands = frequency_bands(setting.training.support)
        self.members = {band: (bands == place).astype(np.int32) for place, band in enumerate(BANDS)}


class RareLabelRanks(RareLabels):
    """`psp@k`, and the share of each band's true labels that are in their row's top k."""

    def terms(self, batch: Batch) -> Terms:
        ranks, positives, terms = batch.ranks, batch.labels.positives, {}
        # The best possible ranking puts a row's rarest true labels first.
        row, width = np.repeat(np.arange(len(batch.true)), batch.true), len(self.worth)
        worth = self.falling_worth[np.sort(row * width + self.rarity[positives.indices]) % width]
        place = np.arange(len(row)) - positives.indptr[row] + 1
        for name, metric in self.setting.metrics.items():
            kind, k = name.partition("@")[0], metric.depth
            if kind == "psp":
                best = np.bincount(row, worth * (place <= k), len(batch.true))
                terms[name] = ranks.summed(self.worth[ranks.label] * (ranks.place <= k)), best
            elif (members := self.members.get(kind.removesuffix("_recall"))) is not None:
                terms[name] = ranks.summed(members[ranks.label] * (ranks.place <= k)), positives @ members
        return terms


class RareLabelSets(RareLabels):
    """Micro-F1 over the labels of each band."""

    def terms(self, batch: Batch) -> Terms:
        return {
            f"{band}_f1": (
                2 * (batch.correct @ members),
                batch.labels.positives @ members + batch.predicted @ members,
            )
            for band, members in self.members.items()
        }
