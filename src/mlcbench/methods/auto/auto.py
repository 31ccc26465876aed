"""`auto`: the method to try first."""

import time
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np

from mlcbench.data.features import Features, Views, take_rows
from mlcbench.methods.auto.embeddings import embed
from mlcbench.methods.auto.inputs import text_and_table
from mlcbench.methods.auto.stack import Stack
from mlcbench.methods.auto.task import OutOfTime, Task
from mlcbench.methods.presets import PresetMethod
from mlcbench.methods.training import Training
from mlcbench.numerics.thresholds import TUNABLE, best_threshold
from mlcbench.parameters import Count, Location, Positive, one_of

FIRST_SAMPLE, SECOND_SAMPLE = 64, 256  # rows, under a time budget
# The next sample is sized to take this share of the time left, if time grows as rows^(1 / exponent).
TIME_SHARE, GROWTH_EXPONENT, MAX_GROWTH = 0.8, 0.6, 5
EMBEDDED_AT_ONCE = 128


@dataclass(kw_only=True, eq=False)
class Auto(PresetMethod):
    """P(label | x) = σ(last layer(forest, boosted trees, kernel ridge, neighbours, linear SVM)).

    The last layer minimises the log loss on scores that each member gave to rows it was not fitted on
    (stacking: Wolpert, 1992). The same rows set the threshold that is best for the metric `decide_for`.
    """

    time_budget: Positive | None = None  # seconds on the clock for one fit
    embeddings: Location | None = None  # a sentence-transformers model, by name or folder
    decide_for: Annotated[str, one_of(TUNABLE)] = "micro_f1"
    trees: Count = 250  # of the forest
    rounds: Count = 50  # of boosting
    landmarks: Count = 2048  # of the kernel, on large data
    scale: str = "none"  # each member scales the features in its own way

    basis = "ours"
    text_as = "raw"
    masks_unknown = True
    gives_probabilities = True
    quick: ClassVar[dict[str, Any]] = {"trees": 20, "rounds": 8, "landmarks": 64}

    def learn(self, data: Training) -> None:
        deadline = time.monotonic() + (self.time_budget or np.inf)
        rows, parts = len(data.labels), text_and_table(data.X)
        # A row that a resampler made goes with the row that it came from.
        units = np.arange(data.originals) if data.groups is None else data.groups
        blended = any((units[origins] != units[origins[0]]).any() for origins in data.origins)
        units = np.append(units, units[[origins[0] for origins in data.origins]])
        order = np.random.default_rng(self.random_state).permutation(rows)

        vectors: list[np.ndarray] = []  # of the leading rows of `order`

        def fit_on(size: int, deadline: float) -> None:
            places = np.argsort(order[:size])
            chosen = order[places]
            real = chosen < data.originals
            task = Task(data.labels[chosen], units[chosen], real, self.random_state, deadline)
            X = parts if size == rows else parts[chosen]
            if self.embeddings and "text" in X.named:
                for first in range(len(vectors), size, EMBEDDED_AT_ONCE):
                    task.check_time()
                    batch = order[first : min(size, first + EMBEDDED_AT_ONCE)]
                    vectors.extend(embed(take_rows(parts["text"], batch), self.embeddings))
                X = Views({**X.named, "vectors": np.array(vectors)[places]})
            stack = Stack(self.trees, self.rounds, self.landmarks)
            if blended and real.any():
                # A blend of several rows gives each of them away, so no held row is scored with its help.
                originals = Task(task.labels[real], task.units[real], real[real], self.random_state, deadline)
                held, labels = stack.fit(X[np.flatnonzero(real)], originals, size), originals.held_labels
                stack.refit_members(X, task)
            else:
                held, labels = stack.fit(X, task, size), task.held_labels
            self.threshold_ = best_threshold(labels, held, self.decide_for)
            self.stack_, self.rows_used_ = stack, size

        if self.time_budget is None:
            return fit_on(rows, deadline)
        # Ever larger samples, each sized by the last one's time. The first always finishes.
        fit_on(min(rows, FIRST_SAMPLE), np.inf)
        size = min(rows, SECOND_SAMPLE)
        while size > self.rows_used_ and (start := time.monotonic()) < deadline:
            try:
                fit_on(size, deadline)
            except OutOfTime:
                return
            now = time.monotonic()
            growth = min(MAX_GROWTH, (TIME_SHARE * max(deadline - now, 0) / (now - start)) ** GROWTH_EXPONENT)
            size = min(rows, int(size * growth))

    def scores(self, X: Features) -> np.ndarray:
        X = text_and_table(X)
        if self.embeddings and "text" in X.named and len(X):
            X = Views({**X.named, "vectors": embed(X["text"], self.embeddings)})
        return self.stack_.probabilities(X)

    def decide(self, X: Features, scores: np.ndarray) -> np.ndarray:
        return scores >= self.threshold_
