"""RAkEL on subsets of correlated labels, reconstructed from its description."""

from dataclasses import dataclass

import numpy as np

from mlcbench.methods.standard.rakel import RAkEL


@dataclass(kw_only=True, eq=False)
class CorrelatedRAkEL(RAkEL):
    """RAkEL, with each subset grown from one label by adding the label of highest mean φ to its members.

    φ is the absolute Pearson correlation of two labels, 0 for a constant one. Ties go to the lower index.
    Each pass starts once from every label; a subset that exists takes the next-best last member.
    """

    basis = "reconstructed"
    source = "after Tsoumakas, Katakis and Vlahavas, IEEE TKDE 2011"

    def subsets(self, Y: np.ndarray, k: int) -> list[tuple[int, ...]]:
        labels = Y.shape[1]
        if k == 1:
            return [(label,) for label in range(labels)]
        phi = absolute_correlations(Y)
        found: dict[tuple[int, ...], None] = {}
        for first in list(range(labels)) * self.passes:
            members = [first]
            while len(members) < k - 1:
                members.append(int(_by_affinity(phi, members)[0]))
            for last in _by_affinity(phi, members):
                if (subset := tuple(sorted([*members, int(last)]))) not in found:
                    found[subset] = None
                    break
        return list(found)


def absolute_correlations(Y: np.ndarray) -> np.ndarray:
    """φ for each pair of labels."""
    ones = Y.astype(np.float64)
    together = ones.T @ ones  # counts are exact, so equally correlated pairs tie
    counts = together.diagonal()
    spreads = np.sqrt(counts * (len(Y) - counts))
    return np.abs(len(Y) * together - np.outer(counts, counts)) / np.maximum(np.outer(spreads, spreads), 1)


def _by_affinity(phi: np.ndarray, members: list[int]) -> np.ndarray:
    """The other labels, by falling mean φ to the members."""
    affinity = phi[members].mean(axis=0)
    affinity[members] = -1
    return np.argsort(-affinity, kind="stable")[: -len(members)]
