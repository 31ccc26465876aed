"""The declarations of an ARFF file, and Mulan's XML list of labels."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal
from xml.parsers import expat

from mlcbench.data.files import read_bytes
from mlcbench.data.readers.fields import shown, unescape
from mlcbench.errors import InputError

QUOTED = r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
_DATA = re.compile(rb"(?im)^[ \t]*+@data(?![^\s%])")
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s++({QUOTED}|[^\s{{'\"][^\s{{]*+)\s*+(.*)")
_RELATION = re.compile(rf"(?i)@relation(?:\s++({QUOTED}|[^%]*+)|$)")
_VALUE = re.compile(rf"{QUOTED}|[^ \t,{{}}'\"][^ \t,{{}}]*+")
_NOMINAL = re.compile(rf"\{{((?:[ \t,]++|{_VALUE.pattern})*+)\}}\s*+(?:%.*)?")
_FILTER = re.compile(r"weka\.filters\.\w+\.attribute\.(\w+)")
# Weka's attribute filters that leave every attribute in its place.
_FILTERS_IN_PLACE = {
    *("Center", "Discretize", "MathExpression", "Normalize", "NumericCleaner", "NumericToBinary"),
    *("NumericToNominal", "NumericTransform", "NominalToString", "RenameAttribute", "ReplaceMissingValues"),
    *("Standardize", "StringToNominal"),
}
_DATE_LETTERS = {
    **{
        "yy": "%y",
        "y": "%Y",
        "MMMM": "%B",
        "MMM": "%b",
        "M": "%m",
        "d": "%d",
        "D": "%j",
        "EEEE": "%A",
        "E": "%a",
    },
    **{"H": "%H", "h": "%I", "a": "%p", "m": "%M", "s": "%S", "S": "%f", "Z": "%z", "X": "%z", "z": "%Z"},
}


@dataclass(frozen=True, eq=False)
class Type:
    """An attribute's declared type."""

    kind: Literal["number", "nominal", "string", "date", "hierarchical"]
    values: tuple[str, ...] = ()  # of a nominal
    date_format: str = ""  # in Java's notation; none means ISO 8601
    nodes: tuple[str, ...] = ()  # of Clus's hierarchy


@dataclass(frozen=True)
class Header:
    """What a file declares before its rows."""

    path: Path
    relation: str
    types: dict[str, Type]  # attributes that are declared alike share one Type
    data_line: int


def split_header(text: bytes, path: Path) -> tuple[Header, bytes]:
    """The header of the UTF-8 `text` from `path`, and what follows @data."""
    marker = _DATA.search(text)
    if not marker:
        raise InputError(f"{path}: no @data line, so this is not an ARFF file, or not a whole one")
    relation, types, known = "", dict[str, Type](), dict[str, Type]()
    lines = text[: marker.start()].decode().split("\n")
    for number, line in enumerate(map(str.strip, lines), 1):
        try:
            if attribute := _ATTRIBUTE.match(line):
                name, declaration = unquote(attribute[1]), attribute[2]
                if name in types:
                    raise InputError(f"a second attribute is named {shown(name)}")
                if declaration not in known:
                    known[declaration] = _parse_type(name, declaration)
                types[name] = known[declaration]
            elif named := _RELATION.match(line):
                relation = unquote(named[1] or "")
            elif line and not line.startswith("%"):
                raise InputError(
                    f"expected '@attribute NAME TYPE', '@relation' or '@data', not {shown(line)}"
                )
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if not types:
        raise InputError(f"{path}, line {len(lines)}: no @attribute comes before @data")
    return Header(path, relation, types, len(lines)), text[marker.end() :]


def unquote(word: str) -> str:
    """A name or value without its quotes, escapes and outer spaces."""
    if len(word) > 1 and word[0] in "'\"" and word[-1] == word[0]:
        word = unescape(word[1:-1])
    return word.strip()


def _parse_type(name: str, declaration: str) -> Type:
    if declaration.startswith("{"):
        nominal = _NOMINAL.fullmatch(declaration)
        if not nominal or not (values := _VALUE.findall(nominal[1])):
            raise InputError(f"the values of {shown(name)} are not a list such as {{a, b}}")
        return Type("nominal", tuple(dict.fromkeys(map(unquote, values))))
    word = re.split(r"[\s%\[(]", declaration, maxsplit=1)[0]
    match word.lower():
        case "numeric" | "real" | "integer":
            return Type("number")
        case "string":
            return Type("string")
        case "hierarchical":
            nodes = re.findall(r"[^\s,{}]+", declaration[len(word) :].partition("%")[0])
            return Type("hierarchical", nodes=tuple(nodes))
        case "date":
            pattern = re.match(rf"\s*+({QUOTED}|[^%]*+)", declaration[len(word) :])
            return Type("date", date_format=unquote(pattern[1]) if pattern else "")
    raise InputError(
        f"{shown(name)} has the type {shown(declaration)}; expected numeric, string, date or {{values}} "
        "(a name with spaces needs quotes)"
    )


@cache
def strptime_format(pattern: str) -> str:
    """A date `pattern` of Java's SimpleDateFormat, for strptime. With an unknown letter nothing fits."""

    def translated(token: re.Match[str]) -> str:
        if letter := token[1]:
            return _DATE_LETTERS.get(token[0]) or _DATE_LETTERS.get(letter, "%!")
        return (token[0].strip("'") or "'").replace("%", "%%")

    format_ = re.sub(r"([A-Za-z])\1*|'[^']*'|%", translated, pattern)
    return format_ if "%p" in format_ else format_.replace("%I", "%H")  # R declares hh for hours up to 23


def meka_count(header: Header) -> int:
    """MEKA's `-C n` in the relation: the first n attributes are labels, or the last if n is negative."""
    option = re.search(r"(?<![^\s:])-[Cc]\s*([-+]?[0-9]{1,18})\b", header.relation)
    cause = "nothing says which attributes are labels"
    if option:
        # Weka adds each filter that it applies to the end of the relation's name.
        moving = [
            name for name in _FILTER.findall(header.relation, option.end()) if name not in _FILTERS_IN_PLACE
        ]
        if not moving:
            return int(option[1])
        cause = (
            f"the filter {moving[0]} can move attributes, so its -C {option[1]} may no longer mean the labels"
        )
    raise InputError(
        f"{header.path}: {cause}. Put Mulan's XML list beside it or name it under `xml`, "
        "or set `labels` to their names or number (negative if they come last)"
    )


def read_label_list(path: Path) -> dict[str, list[str]]:
    """The name of every <label>, with those of the labels in which it is nested directly."""
    parents, enclosing, parser = dict[str, list[str]](), list[str](), expat.ParserCreate()

    def start(tag: str, attributes: dict[str, str]) -> None:
        if tag.rpartition(":")[2] == "label":
            if "name" not in attributes:
                raise InputError(f"{path}, line {parser.CurrentLineNumber}: a <label> has no name")
            name = attributes["name"].strip()
            parents.setdefault(name, []).extend(enclosing[-1:])
            enclosing.append(name)

    def end(tag: str) -> None:
        if tag.rpartition(":")[2] == "label":
            enclosing.pop()

    def refuse_entity(*_: object) -> None:
        raise InputError(f"{path}, line {parser.CurrentLineNumber}: a label list may not declare entities")

    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, refuse_entity
    try:
        parser.Parse(read_bytes(path).lstrip(), True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not well-formed XML ({error})") from None
    if not parents:
        raise InputError(f"{path}: it holds no <label name=...>, so it is not a Mulan label list")
    return parents
