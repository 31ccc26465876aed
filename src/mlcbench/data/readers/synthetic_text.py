"""A small generated set of support messages, for trying out a method. No person wrote them."""

from pathlib import Path

import numpy as np

from mlcbench.data.dataset import Dataset
from mlcbench.data.readers.documents import Documents, collect
from mlcbench.data.readers.options import SyntheticTextOptions

CUES = {
    "billing": "billing invoice charge payment card receipt price refund account",
    "delivery": "delivery parcel courier late tracking address shipped box order",
    "login": "login password locked reset username code email account",
    "damage": "damage broken cracked scratched dented leaking faulty box",
    "returns": "returns exchange label size unwanted swap refund order",
    "software": "software crash update freezes install screen error code",
}
FILLER = (
    "hello please could you help with my the a it was is and but i we have had today yesterday again "
    "still this that about since week thanks soon not very when after before your our team question"
)


def read_synthetic_text(files: dict[str, Path], options: SyntheticTextOptions) -> Dataset:
    """Each message mixes filler with a few cue words for each of its labels, and sometimes a stray cue."""
    rng = np.random.default_rng(options.seed)
    names, part = list(CUES), Documents()
    shares = 1 / np.arange(2, len(names) + 2)
    for _ in range(options.rows):
        labels = rng.choice(names, rng.choice([1, 1, 2, 2, 3]), replace=False, p=shares / shares.sum())
        words = [*rng.choice(FILLER.split(), rng.integers(6, 20))]
        for label in labels:
            words += [*rng.choice(CUES[label].split(), rng.integers(2, 5))]
        if rng.random() < 0.3:
            words.append(rng.choice(CUES[rng.choice(names)].split()))
        part.texts.append(" ".join(rng.permutation(words)))
        part.labels.append(labels.tolist())
    return collect({"path": part}, names)
