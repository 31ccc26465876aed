"""Encoding beside sentence-transformers' default and a plain Transformers loop, on samples of real data.

Both sides start from texts or files with their models loaded, and take turns so that they meet the same load.
The same logistic regression then learns from each side's vectors, in five interleaved folds.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from sentence_transformers import SentenceTransformer
from torch.nn.functional import layer_norm
from transformers import AutoModel, BitImageProcessorPil

from benchmarks.harness import Comparison, mirrored
from mlcbench import load, make_method, score
from mlcbench.data.images import Images
from mlcbench.preprocess.encoders.step import Encoder

MINILM, DINOV2 = "sentence-transformers/all-MiniLM-L6-v2", "facebook/dinov2-small"
TARGET, TOLERANCE, FOLDS, TURNS = 3, 0.002, 5, 2
PLAIN_BATCH = 16


def plain_loop() -> Callable[[list[Path]], np.ndarray]:
    """It takes the whole of a square picture and pools as we do, so that only the arithmetic differs."""
    processor = BitImageProcessorPil.from_pretrained(DINOV2, size={"shortest_edge": 224})
    network = AutoModel.from_pretrained(DINOV2)

    @torch.no_grad()
    def encode(files: list[Path]) -> np.ndarray:
        vectors = []
        for start in range(0, len(files), PLAIN_BATCH):
            pictures = [Image.open(file) for file in files[start : start + PLAIN_BATCH]]
            output = network(**processor(pictures, return_tensors="pt"), output_hidden_states=True)
            classes = [layer_norm(layer[:, 0], layer.shape[2:]) for layer in output.hidden_states[6::2]]
            patches = output.last_hidden_state[:, 1:]
            vectors.append(torch.cat([*classes, patches.mean(1), patches.amax(1)], 1))
        return torch.cat(vectors).numpy()

    return encode


def average_precision(X: np.ndarray, Y: np.ndarray) -> float:
    scores, fold = np.zeros(Y.shape), np.arange(len(Y)) % FOLDS
    for test in fold == np.arange(FOLDS)[:, None]:
        scores[test] = (
            make_method("binary_relevance", base_params={"C": 0.01})
            .fit(X[~test], Y[~test])
            .predict_proba(X[test])
        )
    return score(Y, scores, metrics=["average_precision"])["average_precision"]


def compare(
    what: str, rows: list, Y: np.ndarray, ours: Callable, peer: Callable, name: str
) -> Iterator[Comparison]:
    seconds, vectors, size = {ours: 0.0, peer: 0.0}, {ours: [], peer: []}, -(-len(rows) // TURNS)
    for encode in seconds:
        encode(rows[:2])
    for first in range(0, len(rows), size):
        for encode in seconds:
            start = time.process_time()
            vectors[encode].append(encode(rows[first : first + size]))
            seconds[encode] += time.process_time() - start
    what = f"{what} ({len(rows):,})"
    yield Comparison(f"encode {what}", seconds[ours], seconds[peer], name, TARGET)
    mine, theirs = (average_precision(np.vstack(parts), Y) for parts in vectors.values())
    note = f"average precision {mine:.4f}; the peer's {theirs:.4f}"
    allowed = (1 - theirs) / (1 - theirs + TOLERANCE)
    yield Comparison(f"learn from {what}", 1 - mine, 1 - theirs, name, allowed, "1 - AP", note)


def run() -> Iterator[Comparison]:
    text, peer = Encoder("text", MINILM), SentenceTransformer(MINILM, device="cpu")
    for name, what, rows in ("goemotions", "comments", 1500), ("reuters", "news stories", 200):
        data = load(name)
        yield from compare(
            what, data.X[:rows], data.Y[:rows], text.encode, peer.encode, "sentence-transformers"
        )

    table, image = mirrored("images/uc_merced/labels.csv"), Encoder("image", DINOV2)
    cells = [line.split(",") for line in table.read_text().splitlines()[1::14]]
    files, Y = [table.parent / row[0] for row in cells], np.array([row[-17:] for row in cells], int)
    ours = lambda files: image.encode(Images.of(files))  # noqa: E731
    yield from compare("aerial images", files, Y, ours, plain_loop(), "a plain loop")
