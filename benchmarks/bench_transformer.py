"""Fine-tuning MiniLM with `transformer`, beside a plain Transformers loop in float32.

Each learns from the same rows for the same epochs, with 32 rows to a step. The times include tokenising, and
leave out loading the model. The note has each one's average precision on other rows.
"""

import time
from collections.abc import Iterator

import numpy as np
import torch
import transformers

from benchmarks.harness import Comparison
from mlcbench import load, score
from mlcbench.data.dataset import TRAIN
from mlcbench.methods.transformer.transformer import Transformer
from mlcbench.preprocess.encoders.pretrained import find

SETS = {"goemotions": (640, 1, 200), "aapd_small": (64, 1, 24)}  # rows, epochs, and rows scored
TARGETS = {"bfloat16": 4, "float32": 1.5}
PLAIN_RATE = 2e-4


class Timed(Transformer):
    def train(self, *arguments) -> None:
        start = time.process_time()
        super().train(*arguments)
        self.seconds = time.process_time() - start


def plain_loop(texts: list[str], Y: np.ndarray, epochs: int, new: list[str]) -> tuple[float, np.ndarray]:
    """Its CPU seconds, and its scores for the `new` texts."""
    torch.manual_seed(0)
    folder = find(Transformer.model).folder
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network = transformers.AutoModelForSequenceClassification.from_pretrained(
        folder, num_labels=Y.shape[1], problem_type="multi_label_classification"
    )

    def inputs(rows: list[str]) -> transformers.BatchEncoding:
        return tokenizer(rows, padding=True, truncation=True, max_length=256, return_tensors="pt")

    start = time.process_time()
    steps = [rows for _ in range(epochs) for rows in torch.randperm(len(texts)).split(32)]
    optimiser = torch.optim.AdamW(network.train().parameters(), PLAIN_RATE, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, len(steps) // 10, len(steps))
    for rows in steps:
        optimiser.zero_grad()
        network(**inputs([texts[row] for row in rows]), labels=torch.tensor(Y)[rows].float()).loss.backward()
        optimiser.step()
        schedule.step()
    seconds = time.process_time() - start
    with torch.no_grad():
        parts = [network.eval()(**inputs(new[row : row + 8])).logits for row in range(0, len(new), 8)]
    return seconds, torch.cat(parts).numpy()


def compared(name: str, rows: int, epochs: int, scored: int) -> Iterator[Comparison]:
    data = load(name)
    order = np.random.default_rng(0).permutation(np.flatnonzero(data.parts == TRAIN))
    texts, new = ([data.X[row] for row in part] for part in (order[:rows], order[-scored:]))
    Y, truth = data.Y[order[:rows]], data.Y[order[-scored:]]
    seconds, theirs = plain_loop(texts, Y, epochs, new)
    for precision, target in TARGETS.items():
        if precision == "float32" or torch.cpu._is_avx512_bf16_supported():
            ours = Timed(epochs=epochs, precision=precision, validation_share=0, max_tokens=256).fit(texts, Y)
            quality = [
                score(truth, each)["average_precision"] for each in (ours.decision_function(new), theirs)
            ]
            note = "average precision {:.3f}, peer {:.3f}".format(*quality)
            what = f"transformer in {precision}, {name}, {rows} rows x {epochs} epochs"
            yield Comparison(what, ours.seconds, seconds, "plain loop", target, note=note)


def run() -> Iterator[Comparison]:
    for name, sizes in SETS.items():
        yield from compared(name, *sizes)
