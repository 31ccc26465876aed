"""The items that a column's cells list: parted by a separator, or printed as a list or an object."""

import ast
import html
import json
import re
import warnings
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlcbench.data.readers.table.cells import TEXT, Column, distinct, strings
from mlcbench.data.readers.table.items import SAMPLE_WORDS, SCALAR, Items
from mlcbench.data.readers.table.numerals import ERROR_VALUE, MISSING, matches
from mlcbench.data.readers.table.separators import SEPARATORS, split_at_found_marks

Value: TypeAlias = "str | list[Value] | dict[str, Value]"

_UNKNOWN = rf"^(\?|{ERROR_VALUE}|(?i:nan|<na>))$"
_NULL = r"(?i)^\(?(0|0\.0|false|none|nil|null|n/?a|\\N)\)?$"  # may mean no labels, unknown ones, or a name
_MARKUP = r"(?m)</?[uo]l>|</?li>|_x000D_|^\s*[-*•]\s"  # around the items of a list with a line for each
_NOTHING = ("nan", "NaN", "None", "null", "NULL", "<NA>")  # as a printed list has it, without quotes
_CALL = r"(?:\w+\.)+\w+|array|(?:frozen)?set|list|tuple|tensor|c"
_OPENING = rf"(?:{_CALL})\(|[\[({{]"
_PRINTED = rf"(?s)^(({_OPENING})\s*['\"].*[\])}}]|\[.*\]|\{{.*\}}|({_CALL})\(.*\))$"
_TOKEN = re.compile(
    rf"""[\s,]*+(?:(?P<quote>[ub]?(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"))(?:\s*+(?P<key>:))?(?=[\s,\])}}:]|(?<=:))
    |(?P<open>{_OPENING})|(?P<close>[\])}}])|(?:dtype|device)=[^,()]*+
    |(?P<scalars>{SCALAR}(?:[\s;|]++{SCALAR})++)(?=\s*+[\])}}])
    |(?P<bare>[^,'"\[\](){{}}](?:[^,\[\](){{}}]|\([^()]*+\))*+))""",
    re.VERBOSE | re.DOTALL,
)
# The keys that may hold an object's labels, best first, and those that accept or reject them.
_NAMING = re.split(" ", "choices labels tags label tag name title result value text uri id")
_JUDGING = ("answer", "value", "selected", "checked", "present", "score", "confidence", "probability")
_WITHDRAWN = {("was_cancelled", "true"), ("skipped", "true"), ("status", "discarded"), ("status", "draft")}
_ANSWERS_NAME = re.compile(r"(?i)(annotations|responses)$")  # of a column with an item for each person


def list_items(column: Column, separator: str | None, null_means: str | None) -> Items:
    """Each distinct cell is parsed once. Without a `separator`, the cells show theirs."""
    items, is_listed = _listed(column, separator, null_means)
    items = items.split(separator) if separator else split_at_found_marks(items, is_listed)
    if matches(items.words, r"""^(\?|".*"|'.*'|[‘“].*[’”])$""").all():
        items = replace(items, words=pc.utf8_trim(items.words, "\"'‘’“”"))
    return items


def _listed(column: Column, separator: str | None, null_means: str | None) -> tuple[Items, bool]:
    """The items of typed or printed lists, or else each cell as one item; and which of the two it is."""
    rows = np.arange(len(column), dtype=np.int32)
    if column.is_list:
        lists = column.cells.combine_chunks()
        words, codes = distinct(lists.flatten())
        if not matches(words, r"(?s)^[\[({]['\"\d].*[\])}]$").any():
            rows = np.repeat(rows, np.asarray(pc.list_value_length(lists).fill_null(0)))
            words = pc.if_else(matches(words, "^$") & bool(lists.flatten().null_count), "?", words)
            return Items(column, rows, codes, words).without("^$"), True
        joined = pc.replace_substring_regex(strings(lists, ","), "(?s)^.*$", r"[\0]")
        if _ANSWERS_NAME.search(column.name):  # nobody has labelled a row that has no item
            joined = pc.replace_substring_regex(joined, r"^\[\]$", "?")
        column = replace(column, cells=pa.chunked_array([joined]))
    words, codes = column.distinct
    if matches(words[:SAMPLE_WORDS], r"&(amp|quot|[lg]t|#x?\d+);").any():
        words = pa.array(map(html.unescape, words.to_pylist()), TEXT)
    words = _unwrapped(words)
    head = words[:SAMPLE_WORDS]
    printed = matches(head, r"^\(" if matches(head, r"^(\(.*\)|\??)$").all() else _PRINTED)
    is_printed = matches(words, r"^[\[({]+['\"]").any() or (not separator and printed.mean() > 0.5)
    if not is_printed and matches(head, _MARKUP).any():
        words = pc.utf8_trim_whitespace(pc.replace_substring_regex(words, _MARKUP, "\n"))
    unknown = MISSING.replace("(|", "(") if is_printed else f"{_UNKNOWN}|^{column.missing_word or '[?]'}$"
    meant = "" if null_means == "none" else "?"
    items = Items(column, rows, codes, pc.if_else(matches(words, unknown), meant, words))
    items = _with_nulls_read(items, null_means).without(r"^[-–—]*$")
    if is_printed:
        items = items.expanded(pa.array(_parsed(items), pa.large_list(TEXT)))
    return items, bool(is_printed)


def _unwrapped(words: pa.Array) -> pa.Array:
    """Without the name of a type that all lists start with, as in `List(a, b)` or `ARRAY['a']`."""
    wrapper = re.match(r"\w+(?=[\[(])", max(words[:3].to_pylist(), key=len))
    if not wrapper or re.fullmatch(_CALL, wrapper[0]):
        return words
    wrapped = rf"(?s)^{wrapper[0]}[\[(](.*)[\])]$"
    is_once = np.asarray(pc.count_substring_regex(words, rf"{wrapper[0]}[\[(]")) == 1
    if not (matches(words, wrapped) & is_once | matches(words, MISSING)).all():
        return words
    return pc.replace_substring_regex(words, wrapped, r"list(\1)")


def _with_nulls_read(items: Items, meaning: str | None) -> Items:
    """Cells such as NULL, N/A or 0 as empty or unknown. One that also stands in a list is a name."""
    nulls = np.flatnonzero(matches(items.words, _NULL)).tolist()
    if not nulls or meaning == "name":
        return items
    words = items.words.to_pylist()
    list_share = matches(items.words, rf"[{SEPARATORS}\[]")[items.codes].mean()
    has_numbers = (matches(items.words, r"(?i)^\W*(\d+|true)\b") & ~matches(items.words, _NULL)).any()
    has_blanks = "" in words or "[]" in words
    for code in nulls:
        word = words[code]
        is_zero = word[0] in "0fF"
        is_listed = matches(items.words, rf"(^|\W){re.escape(word)}(\W|$)").sum() > 1
        if not meaning and (is_listed or (has_numbers if is_zero else word == "NA" and not list_share)):
            continue
        # An empty cell says "none" already; and NA is R's word for unknown, if a name would have company.
        is_unknown = has_blanks or (word == "NA" and list_share * (items.codes == code).sum() >= 1)
        is_none = is_zero and list_share > 0
        if not (meaning or is_none or (is_unknown and not is_zero and "none" not in word.lower())):
            cause = "may mean no labels, unknown labels or a label; set `null_means` to none, unknown or name"
            raise items.error(code, cause)
        words[code] = "" if meaning == "none" or (is_none and not meaning) else "?"
    return replace(items, words=pa.array(words, TEXT))


def _parsed(items: Items) -> list[list[str]]:
    """The names in each word. One that is no printed list is a name, or else lists names of the others."""
    texts, lists = items.words.to_pylist(), dict[str, list[str]]()
    for code, text in enumerate(texts):
        try:
            if re.fullmatch(r"\w+(\(0\)|\[\])", text):  # an empty list, with its type
                lists[text] = []
            elif re.match(_OPENING, text):
                lists[text] = _labels_in(_parse(text))
        except (ValueError, RecursionError) as error:
            raise items.error(code, str(error)) from None
    if len(lists) == 1 < len(texts) / 5 and (text := min(lists)).startswith("{"):
        raise items.error(
            texts.index(text), "is unlike the other cells; if it is part of the header, delete it"
        )
    known = {name for names in lists.values() for name in names}
    for text in set(texts) - lists.keys():
        parts = re.split(rf"\s*[{SEPARATORS}]\s*", text)
        lists[text] = parts if text not in known and known.issuperset(parts) else [text]
    return [lists[text] for text in texts]


def _parse(text: str) -> Value:
    """A list, set or object as JSON, Python, NumPy, R or SQL print it. Scalars stay text."""
    stack: list[list[Value]] = [[]]
    keys: list[list[str]] = [[]]
    end = 0
    while (token := _TOKEN.match(text, end)) and not (token["close"] and len(stack) == 1):
        end, quote = token.end(), token["quote"]
        if token["open"]:
            stack.append([])
            keys.append([])
        elif token["close"]:
            values, names = stack.pop(), keys.pop()
            if names and len(names) != len(values):
                raise ValueError("is an object with a key that has no value")
            stack[-1].append(dict(zip(names, values, strict=True)) if names else values)
        elif quote:
            (keys if token["key"] else stack)[-1].append(_unquoted(quote))  # type: ignore[arg-type]
        elif re.search(r"(^|\s)(\.\.\.|…)(\s|$)", token["bare"] or ""):
            raise ValueError("was printed with items left out")
        elif bare := token["scalars"] or token["bare"]:
            bare = re.sub(r"^(?:np|numpy|pd)\.|(?<=e)_$", "", bare.strip())  # np.nan, np.True_
            words = re.split(r"[\s;|]+", bare) if token["scalars"] else [bare]
            stack[-1] += ["?" if word in _NOTHING else word for word in words]
    if end < len(text) or len(stack) > 1:
        raise ValueError("is not a complete list; correct it, or set `separator` if these cells are no lists")
    return stack[0][0] if len(stack[0]) == 1 else stack[0]


def _unquoted(quote: str) -> str:
    """A string as JSON or Python writes it."""
    if "\\" not in quote:
        return quote.lstrip("ub")[1:-1]
    try:
        with warnings.catch_warnings(action="ignore"):  # of an escape that Python does not know, and keeps
            text = json.loads(quote) if re.match(r'"(?!.*\\[^"\\/nrtu])', quote) else ast.literal_eval(quote)
        return (text if isinstance(text, bytes) else text.encode()).decode()
    except (ValueError, SyntaxError):
        raise ValueError("has a backslash that starts no valid escape") from None


def _labels_in(value: Value) -> list[str]:
    """The names in a parsed cell. One that comes with a yes or a no is given as `name=verdict`."""
    if isinstance(value, str):
        return [value]
    if isinstance(value, list):
        parts = [_labels_in(item) for item in value]
        if all(isinstance(item, list) and list(map(_is_scalar, item)) == [False, True] for item in value):
            return ["=".join(part) for part in parts]
        inner = [set(part) - {"?"} for item, part in zip(value, parts, strict=True) if isinstance(item, list)]
        if any(len(set(map(_is_scalar, names))) > 1 for names in inner):
            raise ValueError("has lists within a list that mix numbers and names")
        opinions = {frozenset(part) for item, part in zip(value, parts, strict=True) if _is_opinion(item)}
        opinions.discard(frozenset("?"))
        if len(opinions) > 1:
            raise ValueError("holds several sets of labels that differ; keep one for each row")
        return sorted(opinions.pop()) if opinions else [name for part in parts for name in part]
    fields = {key.lower(): item for key, item in value.items()}
    if any(str(fields.get(key)).lower() == word for key, word in _WITHDRAWN):
        return ["?"]
    if "id" not in fields and all(
        _is_scalar(it) or str(it).lower() in ("yes", "no") for it in fields.values()
    ):
        return [f"{key}={item}" for key, item in value.items()]
    naming = next((key for key in _NAMING if key in fields), min(fields) if len(fields) == 1 else None)
    if naming is None:
        raise ValueError("is an object in which no key names a label, such as 'label' or 'tag' or 'name'")
    flags = [key for key in fields if len(fields) == 2 and str(fields[key]).lower() in ("true", "false")]
    verdict = next((fields[key] for key in (*_JUDGING, *flags) if key != naming and key in fields), None)
    if isinstance(fields[naming], str) and (
        _is_scalar(verdict) or verdict in ("yes", "no", "accept", "reject")
    ):
        return [f"{fields[naming]}={verdict}"]
    return _labels_in(fields[naming])


def _is_scalar(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(SCALAR, value))


def _is_opinion(value: Value) -> bool:
    """Whether it is all that one person has said of a row: a list of objects, or of names beside a user's."""
    if not isinstance(value, dict):
        return False
    items = [item for field in value.values() if isinstance(field, list) for item in field]
    return any(isinstance(item, dict) or "user_id" in value for item in items)
