"""The one validator of what users write in YAML or pass as options: pydantic, with short messages."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator
from pydantic_core import ErrorDetails

from mlcbench.errors import InputError, unknown_name

T = TypeVar("T")

Count: TypeAlias = Annotated[int, Field(ge=1, strict=True)]

# By the first word of pydantic's name for the error, as in `int_type` or `float_parsing`.
EXPECTED = {
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "string": "text",
    "path": "the path of a file",
    "none": "null",
    **dict.fromkeys(("list", "tuple"), "a list"),
    **dict.fromkeys(("dict", "model", "dataclass"), "a mapping"),
}


class Settings(BaseModel):
    """A mapping with fixed keys. An unknown key is an error that names the nearest valid one."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: object) -> object:
        if isinstance(given, Mapping) and cls.model_config["extra"] == "forbid":
            valid = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in valid:
                    raise unknown_name("key", key, valid)
        return given


def validated(kind: type[T], value: object) -> T:
    """`value` as an instance of `kind`, or an InputError of one line: the key, then the mistake."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        problems = [(_key_of(detail, value), detail) for detail in error.errors()]
    # A union fails once for each of its members; the one that got furthest was meant.
    key, first = max(problems, key=lambda problem: (len(problem[0]), not _expected(problem[1])))
    types = dict.fromkeys(_expected(detail) for place, detail in problems if place == key)
    problem = f"expected {' or '.join(types)}, not {first['input']!r:.60}" if all(types) else _problem(first)
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).lstrip(".")
    raise InputError(f"{place}: {problem}" if place else problem)


def _key_of(detail: ErrorDetails, value: Any) -> list[str | int]:
    """The error's place in the value, without the names that pydantic gives to a union's members."""
    key = []
    for part in detail["loc"]:
        if part in (
            value if isinstance(value, Mapping) else range(len(value)) if type(value) is list else ()
        ):
            key.append(part)
            value = value[part]
    return key


def _expected(detail: ErrorDetails) -> str:
    word, _, fault = detail["type"].partition("_")
    return EXPECTED.get(word, "") if fault in ("type", "parsing", "from_float", "required") else ""


def _problem(detail: ErrorDetails) -> str:
    match detail["type"]:
        case "value_error":
            return str(detail["ctx"]["error"])
        case "missing":
            return f"{detail['loc'][-1]!r} is required"
        case "literal_error":
            valid = re.findall("'([^']*)'", detail["ctx"]["expected"])
            return str(unknown_name("value", detail["input"], valid))
    rule = re.sub(r"^\w+ should| after validation.*", "", detail["msg"])
    return f"it must{rule}, not {detail['input']!r:.60}" if rule.startswith(" ") else rule


class _Loader(yaml.CSafeLoader):
    """Reads 1e-3 as a number and a date as text, and refuses a repeated key instead of dropping one."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value!r} is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


class _Dumper(yaml.SafeDumper):
    """Also writes the subclasses of dict that Snakemake reads into."""


_Dumper.add_multi_representer(dict, _Dumper.represent_dict)
_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+$"), None)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)


def as_if_read(document: object) -> Any:
    """A document that another YAML reader gave, with 1e-3 and dates as `read_yaml` takes them."""
    return yaml.load(yaml.dump(document, Dumper=_Dumper, sort_keys=False), _Loader)


def read_yaml(path: Path) -> Any:
    """The document in a YAML file. A mistake is an InputError that names its line."""
    try:
        content = path.read_bytes()
        return yaml.load(content, _Loader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        has_tab = re.match(rb" *(- *)?\t", b"".join(content.splitlines()[line : line + 1]))
        problem = "it is indented with a tab; use spaces" if has_tab else error.problem
        raise InputError(f"{path}, line {line + 1}: {problem}") from None
    except yaml.YAMLError:
        raise InputError(f"{path}: this is not UTF-8 text") from None
