"""Reading a YAML file and checking it against a schema, with one short message for a mistake."""

import re
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from mlcbench.errors import InputError, unknown_name
from mlcbench.paths import WORKFLOW

TYPE_WORDS = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "null",
    "number": "a number",
    "object": "a mapping",
    "string": "text",
}


class Loader(yaml.CSafeLoader):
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


Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+$"), None)
Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), Loader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise InputError(f"{path}, line {line}: {error.problem}") from None
    except yaml.YAMLError:
        raise InputError(f"{path}: this is not UTF-8 text") from None


def check(document: Any, schema: str) -> None:
    """Check against workflow/schemas/<schema>.yaml."""
    errors = Draft202012Validator(read_yaml(WORKFLOW / "schemas" / f"{schema}.yaml")).iter_errors(document)
    # A misspelt key also makes a required one missing; the misspelling is the cause.
    if error := min(errors, key=lambda error: error.validator != "additionalProperties", default=None):
        key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error.absolute_path)
        raise InputError(f"{key.lstrip('.')}: {_problem(error)}" if key else _problem(error))


def _problem(error: ValidationError) -> str:
    schema: Any = error.schema
    value: Any = error.instance
    expected: Any = error.validator_value
    match error.validator:
        case "additionalProperties":
            valid = schema.get("properties", {})
            return str(unknown_name("key", next(key for key in value if key not in valid), valid))
        case "enum":
            return str(unknown_name("value", value, map(str, expected)))
        case "type":
            types = [expected] if isinstance(expected, str) else expected
            return f"expected {' or '.join(TYPE_WORDS[name] for name in types)}, not {value!r:.60}"
        case "pattern":
            return f"{value!r} must be {schema.get('description', expected)}"
    return error.message[:300]
