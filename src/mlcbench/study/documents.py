"""Reading a YAML file and checking it against a schema, with one short message for a mistake."""

from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from mlcbench.errors import InputError, unknown_name
from mlcbench.paths import WORKFLOW
from mlcbench.validation import read_yaml

TYPE_WORDS = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "null",
    "number": "a number",
    "object": "a mapping",
    "string": "text",
}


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
