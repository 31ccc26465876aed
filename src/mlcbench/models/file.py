"""Saving and loading a model. docs/models.md describes the format."""

import json
import os
import sys
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from mlcbench.errors import Declined, InputError
from mlcbench.evaluate.rules import Decision
from mlcbench.methods.base import Method
from mlcbench.models.archive import FORMAT_VERSION, Archive, opened
from mlcbench.models.decoding import Decoder, check_attributes
from mlcbench.models.encoding import Encoder
from mlcbench.models.migration.format1 import Format1Decoder
from mlcbench.models.model import TRAINING_ROWS_NOTICE, Model, Origin
from mlcbench.models.parts import parts_of
from mlcbench.models.scikit_learn import ancestors, guarding, version_difference
from mlcbench.models.trust import Trust, is_ours

Location: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class Summary:
    """What a model file's metadata says about it."""

    method: str  # a registered name, or the `module:Class` of the user's
    decision: Decision
    origin: Origin
    holds_training_rows: bool

    @property
    def notice(self) -> str | None:
        """As `Model.notice`."""
        return TRAINING_ROWS_NOTICE if self.holds_training_rows else None


def save_model(model: Model | Method, path: Location) -> None:
    """Save a Model, or a fitted method, whose labels are then its `classes_`, to the file `path`."""
    method = model.method if isinstance(model, Model) else model
    if not isinstance(method, Method) or not method.__sklearn_is_fitted__():
        raise InputError("only a fitted method can be saved")
    if not isinstance(model, Model):
        model = Model(method, [str(label) for label in method.classes_])
    _check_label_names(model)
    encoder = Encoder()
    try:
        tree = {name: encoder.node(getattr(model, name)) for name in ("method", "label_names", "layout")}
    except (TypeError, RuntimeError, ValueError) as error:
        raise Declined(
            f"part of it cannot be saved without pickle ({error}); leave that out in __getstate__"
        ) from error
    name = tree["method"]["object"]
    name = vars(method)["target"] if name == "plugin" else name
    summary = Summary(name, Decision.of(model.decision), model.origin, model.holds_training_rows)
    encoder.tensors["tree"] = np.frombuffer(json.dumps(tree).encode(), np.uint8)
    metadata = _metadata(summary)
    if any(ancestors(type(part)) for part in parts_of(method)):
        metadata["scikit_learn"] = sys.modules["sklearn"].__version__
    Archive(metadata, encoder.tensors).write(Path(path))


def load_model(path: Location, code: Location | None = None, trust: Iterable[str] = ()) -> Model:
    """Open a saved model of any format. One that names code outside a short list is refused.

    Args:
        path: The model file.
        code: The folder of your own classes. By default it is the current folder, less its scripts.
        trust: Packages whose code the file may call with arguments of its choosing, and pretrained models
            that it may load.
    """
    allowed = Trust(code, trust)
    with opened(Path(path)) as archive:
        model = _restored(archive, allowed)
    if difference := version_difference(model.scikit_learn):
        warnings.warn(f"{path}: {difference}; its scores may differ", stacklevel=2)
    return model


def read_summary(path: Location) -> Summary:
    """The metadata of a file of the present format. The rest of the file is neither read nor checked."""
    with opened(Path(path), tensors=False) as archive:
        return _summary(archive)


def copy_model(
    source: Location,
    target: Location,
    *,
    decision: Decision | Mapping[str, Any] | None = None,
    origin: Origin | None = None,
) -> Summary:
    """Write the same fitted method with another decision rule or origin. None of its code is imported.

    Args:
        source: A model file of the present format.
        target: The file to write, which may be the source.
        decision: The new rule, already tuned if it needs that. None keeps the source's.
        origin: The new origin. None keeps the source's.
    """
    with opened(Path(source)) as archive:
        old = _summary(archive)
    new = Summary(
        old.method, Decision.of(decision or old.decision), origin or old.origin, old.holds_training_rows
    )
    kept = {name: value for name, value in archive.metadata.items() if name == "scikit_learn"}
    Archive(kept | _metadata(new), archive.tensors).write(Path(target))
    return new


def _check_label_names(model: Model) -> None:
    """Names that do not fit the method's columns would mislabel all that it predicts."""
    names, fitted = [*map(str, model.label_names)], model.method.classes_
    if len(names) != len(fitted):
        raise InputError(
            f"there are {len(names):,} label names, but the method learned {len(fitted):,} labels"
        )
    own = fitted.tolist()
    if names != own and set(names) == set(own):
        raise InputError("the label names are not in the order that the method learned; pass its classes_")


def _restored(archive: Archive, trust: Trust) -> Model:
    tree = json.loads(archive.tensors.pop("tree").tobytes())
    decoder = (Format1Decoder if archive.version == 1 else Decoder)(archive.tensors, trust)
    decoder.estimators.scikit_learn = archive.metadata.get("scikit_learn")
    with guarding(decoder.estimators):
        if isinstance(decoder, Format1Decoder):
            model = decoder.model(tree, archive.metadata.get("mlcbench"))
        else:
            summary = _summary(archive)
            parts = {name: decoder.value(tree[name]) for name in ("method", "label_names", "layout")}
            model = Model(**parts, decision=summary.decision, origin=summary.origin)
        decoder.estimators.finish()
    model.scikit_learn = decoder.estimators.scikit_learn
    for part in parts_of([model.method, model.label_names, model.layout]):
        if is_ours(type(part)) and hasattr(part, "__dict__"):
            check_attributes(type(part), vars(part))  # an upgrade may have renamed some
        if any(map(is_ours, type(part).__mro__)):
            trust.check_settings(part)
            if check := getattr(type(part), "check_loaded", None):
                check(part)
    if not (isinstance(model.method, Method) and isinstance(model.layout, dict)):
        raise ValueError("it holds no method")
    return model


def _metadata(summary: Summary) -> dict[str, str]:
    decision = summary.decision
    if decision.needs_validation:
        raise InputError(
            f"the decision rule {decision.rule} must be tuned first; save the thresholds it finds"
        )
    return {
        "format_version": str(FORMAT_VERSION),
        "method": summary.method,
        "decision": json.dumps(asdict(decision), default=np.generic.item),
        "holds_training_rows": json.dumps(summary.holds_training_rows),
        **{name: value for name, value in asdict(summary.origin).items() if value is not None},
    }


def _summary(archive: Archive) -> Summary:
    if archive.version < FORMAT_VERSION:
        raise InputError(f"it has format version {archive.version}; load it and save it again")
    metadata = archive.metadata
    return Summary(
        metadata["method"],
        Decision.of(json.loads(metadata["decision"])),
        Origin(**{field.name: metadata.get(field.name) for field in fields(Origin)}),
        json.loads(metadata["holds_training_rows"]),
    )
