"""The options of each format. They are declared apart from the readers, so that planning needs no NumPy."""

from collections.abc import Mapping
from typing import Annotated, Literal, TypeAlias

from pydantic import BeforeValidator, Field, StrictBool, StrictInt, StrictStr

from mlcbench.validation import Count, Settings


def _as_text(name: object) -> object:
    """YAML reads a name such as 2024 as a number."""
    return str(name) if type(name) is int else name


OneColumn: TypeAlias = Annotated[StrictStr, BeforeValidator(_as_text)]
Columns: TypeAlias = OneColumn | list[OneColumn] | None
Variables: TypeAlias = StrictStr | list[StrictStr] | None


class Hierarchy(Settings):
    """`separator` parts the levels in the labels' names. The labels under `leave_out` are dropped."""

    separator: Annotated[StrictStr, Field(min_length=1)] | None = None
    leave_out: list[OneColumn] = Field(default=[])


class Options(Settings):
    """What every format takes. These are applied after reading."""

    # Features to keep though they repeat a label or number the rows: names, or else numbers from 1.
    keep: Columns = None
    train_on_validation: StrictBool = False  # the validation part then counts as training rows
    hierarchy: Hierarchy | None = None  # a file of parents arrives in the role `hierarchy` instead
    follow_hierarchy: StrictBool = True  # no output then has a child above or without its parent

    def given(self) -> dict[str, object]:
        """The options that differ from their defaults, as JSON can hold them."""
        return self.model_dump(mode="json", exclude_defaults=True)


class View(Settings):
    """One view of each row. `variables` are a MATLAB file's; a table arrives as the file `view:NAME`."""

    name: OneColumn
    variables: Variables = None


def _in_order(views: object) -> list[object]:
    """A mapping or a list of names as a list of views, which keeps its order wherever it is stored."""
    if isinstance(views, Mapping):
        views = [{"name": name, "variables": variables} for name, variables in views.items()]
    listed = views if isinstance(views, list | tuple) else [views]
    if len(listed) != 2:
        raise ValueError(f"it must name exactly two views, not {len(listed)}")
    return [{"name": view} if isinstance(view, str | int) else view for view in listed]


TwoViews: TypeAlias = Annotated[list[View], BeforeValidator(_in_order)]


class ArffOptions(Options):
    """`labels` are names, or a number of first attributes (last, if negative). The rest is as for tables."""

    labels: StrictInt | Columns = None
    text: Columns = None
    id: OneColumn | None = None
    group: OneColumn | None = None
    ignore: Columns = None
    encoding: StrictStr | None = None


class MatlabOptions(Options):
    """`features`, `labels` and each of `views` name a variable, or one for each part: [training, test]."""

    features: Variables = None
    labels: Variables = None
    views: TwoViews | None = None
    labels_in: Literal["rows", "columns"] | None = None  # where the label matrix is square
    unknown: Literal[0, -1] | None = None  # which value marks an unknown label, where both occur


class LibsvmOptions(Options):
    """`labels` gives their number or their names, and `features` their number."""

    labels: Count | list[OneColumn] | None = None
    features: Count | None = None
    first_index: Literal[0, 1] | None = None  # the number of the first feature
    first_label: Literal[0, 1] | None = None
    encoding: StrictStr | None = None


class Rcv1SubsetOptions(Options):
    """For each of the first topics, the feature that holds it in the second half; null if none does."""

    spilled_into: list[Annotated[StrictInt, Field(ge=0)] | None]


class SyntheticTextOptions(Options):
    """How many messages to generate, and from which seed."""

    rows: Count = 600
    seed: Annotated[StrictInt, Field(ge=0)] = 0


class NuswideOptions(Options):
    """The `concepts`, then the most frequent others up to `count`; of each, at most `pool` documents."""

    concepts: list[StrictStr] = Field(default=["food", "flowers", "clouds", "animal"])
    count: Count = 5
    pool: Count = 3200


class MemoryOptions(Options):
    """`kind`, `has_images` and `has_test` describe it to the planner. A split in time names `time`."""

    kind: str
    has_images: bool = False
    has_test: bool = False
    time: str | None = None
