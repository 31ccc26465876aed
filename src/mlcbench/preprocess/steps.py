"""What every transform of a column shares, and the table of them by name."""

import inspect
from collections.abc import Mapping
from typing import ClassVar, Generic, Self, TypeVar

from mlcbench.data.features import Form
from mlcbench.errors import unknown_name
from mlcbench.registry import import_target, target_of

# Strings, so that a fit imports only the steps that it uses, and its cached result rests on those alone.
STEPS = {
    "scale": "preprocess.scaling:Scaler",
    "pca": "preprocess.pca:PCA",
    "tfidf": "preprocess.tfidf:Tfidf",
    "tokens": "preprocess.tokeniser:Tokeniser",
    "encoder": "preprocess.encoders.step:Encoder",
}

Taken = TypeVar("Taken")
Given = TypeVar("Given")


class Step(Generic[Taken, Given]):
    """A transform of one column of the inputs. It treats each row on its own, and never sees labels."""

    takes: ClassVar[Form]
    gives: ClassVar[Form]
    # Whether it learns from training rows. One that does not gives the same result in every fold.
    fitted: ClassVar[bool] = True

    def fit(self, column: Taken, /) -> Self:
        """Learn from training rows, into attributes that end in `_`."""
        raise NotImplementedError

    def transform(self, column: Taken, /) -> Given:
        """The new column for any rows. The given one is left as it is."""
        raise NotImplementedError

    def fit_transform(self, column: Taken, /) -> Given:
        """Learn from training rows and transform them. Override it where doing both at once saves work."""
        return (self.fit(column) if self.fitted else self).transform(column)

    def summary(self) -> dict[str, float]:
        """Figures of the fit that a run should record, by name."""
        return {}


def make_step(name: str, settings: Mapping[str, object] | None = None) -> Step:
    """The registered step with these settings. Raises InputError for a mistake in them."""
    step = import_target(target_of(STEPS, "step", name))
    valid = inspect.signature(step).parameters
    for key in sorted((settings or {}).keys() - valid):
        raise unknown_name(f"key of {name}", key, valid)
    return step(**settings or {})
