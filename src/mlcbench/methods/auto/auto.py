"""`auto`: the method to try first."""

import os
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np

from mlcbench.data.features import Features, Inputs, Kind, Views, kind_of, take_rows
from mlcbench.data.predictions import TopK
from mlcbench.errors import Declined, InputError
from mlcbench.methods.auto.candidates import best_of
from mlcbench.methods.auto.fine_tuned import FineTuned, steady_threshold
from mlcbench.methods.auto.inputs import text_and_table
from mlcbench.methods.auto.ranker import Ranker
from mlcbench.methods.auto.stack import Stack
from mlcbench.methods.auto.task import OutOfTime, Task, check_deadline
from mlcbench.methods.auto.two_views import ViewModels
from mlcbench.methods.base import Scores
from mlcbench.methods.presets import PresetMethod
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix, to_dense
from mlcbench.numerics.thresholds import TUNABLE, best_threshold
from mlcbench.parameters import Count, Location, Positive, one_of
from mlcbench.preprocess.scaling import unit_rows
from mlcbench.preprocess.steps import Step, make_step

if TYPE_CHECKING:
    from mlcbench.methods.transformer.transformer import Transformer

FIRST_SAMPLE, SECOND_SAMPLE = 64, 256  # rows, under a time budget
# The next sample is sized to take this share of the time left, if time grows as rows^(1 / exponent).
TIME_SHARE, GROWTH_EXPONENT, MAX_GROWTH = 0.8, 0.6, 5
EMBEDDED_AT_ONCE = 128
RANKED_LABELS, RANKED_CELLS = 1000, 20_000_000  # past both, scoring every label takes minutes


@dataclass(kw_only=True, eq=False)
class Auto(PresetMethod):
    """P(label | x) = σ(last layer(forest, boosted trees, kernel ridge, neighbours, linear SVM)).

    The last layer minimises the log loss on scores that each member gave to rows it was not fitted on
    (stacking: Wolpert, 1992). The same rows set the threshold that is best for the metric `decide_for`.
    With many labels, it instead ranks a few candidates for each row: see Ranker.
    Two views get a model each: see ViewModels. `fine_tune` adds a transformer: see FineTuned.
    """

    time_budget: Positive | None = None  # seconds on the clock for one fit
    embeddings: Location | None = None  # the same as `encoders: {text: ...}`
    fine_tune: Location | None = None  # a text encoder to fine-tune as a further member
    device: str = "cpu"  # where that one is trained
    decide_for: Annotated[str, one_of(TUNABLE)] = "micro_f1"
    trees: Count = 250  # of the forest
    rounds: Count = 50  # of boosting
    landmarks: Count = 2048  # of the kernel, on large data
    scale: str = "none"  # each member scales the features in its own way

    basis = "ours"
    takes: ClassVar[tuple[Kind, ...]] = (*PresetMethod.takes, "views")
    retrieval = "shared_class"
    text_as = "raw"
    masks_unknown = True
    gives_probabilities = True
    heavy_on_large_data = True
    quick: ClassVar[dict[str, Any]] = {"trees": 20, "rounds": 8, "landmarks": 64}

    @property
    def encodes_text(self) -> bool:
        return True  # and reads the words too

    @property
    def heavy(self) -> bool:  # type: ignore[override]
        return bool(self.fine_tune)

    @property
    def held_out_for(self) -> str | None:
        """With `fine_tune`, the metric for which its threshold spares a study's `held_out` rule a fit."""
        return self.decide_for if self.fine_tune else None

    @property
    def uses_device(self) -> bool:
        """Whether a study's `device` applies to it."""
        return bool(self.fine_tune)

    def check_settings(self) -> None:
        super().check_settings()
        if self.fine_tune and self.time_budget:
            raise InputError("fine_tune makes one whole fit of the encoder, so it cannot have a time_budget")
        if self.fine_tune:
            self._transformer(self.fine_tune).check_settings()
        elif self.device != "cpu":
            raise InputError("device applies to auto only with fine_tune")

    def _transformer(self, model: str) -> "Transformer":
        from mlcbench.methods.transformer.transformer import Transformer

        # Choosing an epoch on the held-out rows would flatter the scores that the blend learns from.
        return Transformer(
            model=model, device=self.device, validation_share=0, random_state=self.random_state
        )

    def encoders_used(self) -> dict[str, str]:
        return super().encoders_used() | ({"text": os.fspath(self.embeddings)} if self.embeddings else {})

    def _text_encoder(self, X: Views) -> Step | None:
        model = self.encoders_used().get("text") if "text" in X.named else None
        return make_step("encoder", {"form": "text", "model": model}) if model else None

    def learn(self, data: Training) -> None:
        self.views_ = ViewModels.fit(self, data) if kind_of(data.X) == "views" else None
        if not self.views_:
            self._learn_one_view(data)

    def _learn_one_view(self, data: Training) -> None:
        deadline = time.monotonic() + (self.time_budget or np.inf)
        (rows, labels), parts = data.truth.shape, text_and_table(data.X)
        # A row that a resampler made goes with the row that it came from.
        units = np.arange(data.originals) if data.groups is None else data.groups
        blended = any((units[origins] != units[origins[0]]).any() for origins in data.origins)
        units = np.append(units, units[[origins[0] for origins in data.origins]])
        order = np.random.default_rng(self.random_state).permutation(rows)

        is_ranked = labels > RANKED_LABELS and rows * labels > RANKED_CELLS
        self.fine_tuned_ = None
        if self.fine_tune and "text" in parts.named:
            if is_ranked:
                raise Declined(
                    f"fine_tune scores every label, and {rows:,} rows x {labels:,} labels are too many"
                )
            self.fine_tuned_ = FineTuned(self._transformer(self.fine_tune))
        self.encoder_ = encoder = self._text_encoder(parts)
        vectors: list[np.ndarray] = []  # of the leading rows of `order`

        def fit_on(size: int, deadline: float) -> None:
            places = np.argsort(order[:size])
            chosen = order[places]
            X = parts if size == rows else parts[chosen]
            if encoder:
                for first in range(len(vectors), size, EMBEDDED_AT_ONCE):
                    check_deadline(deadline)
                    batch = order[first : min(size, first + EMBEDDED_AT_ONCE)]
                    vectors.extend(unit_rows(encoder.transform(take_rows(parts["text"], batch))))
                X = Views({**X.named, "vectors": np.array(vectors)[places]})
            if is_ranked:
                sample = Training(X, data.truth[chosen], data.label_texts, units[chosen])
                self._rank(replace(data, X=X) if size == rows else sample, deadline)
            else:
                real = chosen < data.originals
                task = Task(data.labels[chosen], units[chosen], real, self.random_state, deadline)
                self._stack(X, task, real if blended else None, data.checkpoints)
            self.rows_used_ = size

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

    def _stack(self, X: Views, task: Task, real: np.ndarray | None, checkpoints: Path | None) -> None:
        """`real` marks the original rows, if a resampler blended others from them."""
        stack = Stack(self.trees, self.rounds, self.landmarks)
        if real is not None and real.any():
            # A blend of several rows gives each of them away, so no held row is scored with its help.
            originals = Task(
                task.labels[real], task.units[real], real[real], self.random_state, task.deadline
            )
            held, labels = stack.fit(X[np.flatnonzero(real)], originals, len(X)), originals.held_labels
            stack.refit_members(X, task)
        else:
            held, labels = stack.fit(X, task, len(X)), task.held_labels
        if self.fine_tuned_:
            labels, held = self.fine_tuned_.fit(X["text"], task, held, checkpoints)
        self.threshold_ = (steady_threshold if self.fine_tuned_ else best_threshold)(
            labels, held, self.decide_for
        )
        self.stack_: Stack | Ranker = stack

    def _rank(self, data: Training[Views], deadline: float) -> None:
        ranker = Ranker()
        self.threshold_ = ranker.fit(data, self.decide_for, self.random_state, deadline)
        self.stack_ = ranker

    @property
    def finds_best_labels(self) -> bool:  # type: ignore[override]
        return not self._views and isinstance(getattr(self, "stack_", None), Ranker)

    @property
    def _views(self) -> ViewModels | None:
        return getattr(self, "views_", None)  # older models lack it

    @property
    def scores_views_alone(self) -> bool:  # type: ignore[override]
        return self._views is not None

    def transformed(self, X: object) -> Features:
        prepared = super().transformed(X)
        # Raw text without its partner would not show that it is a view.
        return replace(prepared, paired=True) if self._views else prepared

    def scores(self, X: Features) -> Scores:
        return self._views.scores(Inputs.of(X)) if self._views else to_dense(self._probabilities(X))

    def best_labels(self, X: Features, k: int) -> TopK:
        return (best_of if self.finds_best_labels else TopK.of)(self._probabilities(X), k)

    def _probabilities(self, X: Features) -> Matrix:
        X = text_and_table(X)
        # A model from before revisions were pinned has only the name.
        if encoder := getattr(self, "encoder_", None) or self._text_encoder(X):
            X = Views({**X.named, "vectors": unit_rows(encoder.transform(X["text"]))})
        stacked, fine_tuned = self.stack_.probabilities(X), getattr(self, "fine_tuned_", None)
        return fine_tuned.probabilities(X["text"], stacked) if fine_tuned else stacked

    def decide(self, X: Features, scores: Scores) -> Scores:
        return self._views.decide(Inputs.of(X), scores) if self._views else scores >= self.threshold_

    def decide_best(self, best: TopK) -> np.ndarray:
        return best.scores >= self.threshold_
