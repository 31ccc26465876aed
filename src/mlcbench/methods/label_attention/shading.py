"""The table behind the figure that shades a document's words for each predicted label."""

from collections.abc import Callable

import numpy as np

from mlcbench.data.features import Tokens
from mlcbench.methods.base import Artefacts

DOCUMENTS, LABELS, WORDS = 2, 3, 70


def shading(X: Tokens, scores: np.ndarray, attention: Callable[[Tokens], np.ndarray]) -> Artefacts:
    """Examples are chosen by predictions alone: several predicted labels, then a length near WORDS."""
    lengths, predicted = np.diff(X.offsets), np.clip((scores >= 0.5).sum(axis=1), 1, LABELS)
    order = np.lexsort((abs(lengths - WORDS), predicted < 2))
    table: dict[str, list[str | float]] = {
        name: [] for name in ("document", "label", "score", "word", "weight")
    }
    for row in order[lengths[order] > 0][:DOCUMENTS].tolist():
        document = X[[row]]
        weights, words = attention(document), [X.vocabulary[number] for number in document.ids]
        for label in np.argsort(-scores[row], kind="stable")[: predicted[row]].tolist():
            for name, value in (("document", row), ("label", label), ("score", float(scores[row, label]))):
                table[name] += [value] * len(words)
            table["word"] += words
            table["weight"] += weights[:, label].tolist()
    return {"word_attention": table} if table["word"] else {}
