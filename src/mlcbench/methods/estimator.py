"""scikit-learn's protocol for parameters and tags, for dataclasses, without importing scikit-learn."""

from dataclasses import MISSING, dataclass, fields
from typing import Any, Self

from mlcbench.errors import InputError, unknown_name
from mlcbench.resample.factory import as_mapping


@dataclass(eq=False, repr=False)
class Estimator:
    """A multi-label classifier whose fields are its parameters."""

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        # Otherwise @dataclass would write one that lists every parameter.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        changed = []
        for field in fields(self):
            default = field.default if field.default_factory is MISSING else field.default_factory()
            if repr(value := getattr(self, field.name)) != repr(default):
                changed.append(f"{field.name}={value!r:.80}")
        return f"{type(self).__name__}({', '.join(changed)})"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name. `deep` is scikit-learn's, and changes nothing."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        """Set parameters. `resample__k` sets one key of a parameter that is a mapping."""
        valid = self.get_params()
        for key, value in params.items():
            name, _, inner = key.partition("__")
            if name not in valid:
                raise unknown_name("parameter", name, valid)
            if inner:
                outer = getattr(self, name) or {}
                if hasattr(outer, "set_params"):
                    value = outer.set_params(**{inner: value})
                elif name == "resample" and isinstance(outer, str):
                    value = as_mapping(outer) | {inner: value}
                elif isinstance(outer, dict):
                    value = outer | {inner: value}
                else:
                    raise InputError(f"{key}: {name} is not a mapping, so it has no key {inner!r}")
            setattr(self, name, value)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True, multi_output=True, single_output=False),
            classifier_tags=ClassifierTags(multi_class=False, multi_label=True),
            input_tags=InputTags(sparse=True, allow_nan=True),
        )
