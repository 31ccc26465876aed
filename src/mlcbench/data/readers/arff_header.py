"""The declarations of an ARFF file, and Mulan's XML list of labels."""

import re
from dataclasses import dataclass
from pathlib import Path
from xml.parsers import expat

from mlcbench.data.files import read_bytes
from mlcbench.data.readers.fields import shown, unescape
from mlcbench.errors import InputError

QUOTED = r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
_DATA = re.compile(r"(?im)^[ \t]*+@data(?![^\s%])")
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s++({QUOTED}|[^\s{{'\"][^\s{{]*+)\s*+(.*)")
_RELATION = re.compile(rf"(?i)@relation(?:\s++({QUOTED}|[^%]*+)|$)")
_VALUE = re.compile(rf"{QUOTED}|[^ \t,{{}}'\"][^ \t,{{}}]*+")
_NOMINAL = re.compile(rf"\{{((?:[ \t,]++|{_VALUE.pattern})*+)\}}\s*+(?:%.*)?")
_KINDS = {"numeric": "number", "real": "number", "integer": "number", "string": "string", "date": "date"}


@dataclass(frozen=True, eq=False)
class Type:
    kind: str  # number, nominal, string or date
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Header:
    path: Path
    relation: str
    types: dict[str, Type]  # attributes that are declared alike share one Type
    data_line: int


def split_header(text: str, path: Path) -> tuple[Header, bytes]:
    """The header, and what follows @data."""
    marker = _DATA.search(text)
    if not marker:
        raise InputError(f"{path}: no @data line, so this is not an ARFF file, or not a whole one")
    relation, types, known = "", dict[str, Type](), dict[str, Type]()
    lines = text[: marker.start()].split("\n")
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
    return Header(path, relation, types, len(lines)), text[marker.end() :].encode()


def unquote(word: str) -> str:
    if len(word) > 1 and word[0] in "'\"" and word[-1] == word[0]:
        word = unescape(word[1:-1])
    return word.strip()


def _parse_type(name: str, declaration: str) -> Type:
    if declaration.startswith("{"):
        nominal = _NOMINAL.fullmatch(declaration)
        if not nominal or not (values := _VALUE.findall(nominal[1])):
            raise InputError(f"the values of {shown(name)} are not a list such as {{a, b}}")
        return Type("nominal", tuple(dict.fromkeys(map(unquote, values))))
    word = re.split(r"[\s%\[(]", declaration, maxsplit=1)[0].lower()
    if word not in _KINDS:
        raise InputError(
            f"{shown(name)} has the type {shown(declaration)}; expected numeric, string, date or {{values}} "
            "(a name with spaces needs quotes)"
        )
    return Type(_KINDS[word])


def meka_count(relation: str) -> int | None:
    """MEKA's `-C n`: the first n attributes are labels, or the last if n is negative."""
    option = re.search(r"(?<![^\s:])-[Cc]\s*([-+]?[0-9]{1,18})\b", relation)
    return int(option[1]) if option else None


def read_label_list(path: Path) -> list[str]:
    """The names of every <label>, at any depth of a hierarchy."""
    names, parser = [], expat.ParserCreate()

    def start(tag: str, attributes: dict[str, str]) -> None:
        if tag.rpartition(":")[2] == "label":
            if "name" not in attributes:
                raise InputError(f"{path}, line {parser.CurrentLineNumber}: a <label> has no name")
            names.append(attributes["name"].strip())

    def refuse_entity(*_: object) -> None:
        raise InputError(f"{path}, line {parser.CurrentLineNumber}: a label list may not declare entities")

    parser.StartElementHandler, parser.EntityDeclHandler = start, refuse_entity
    try:
        parser.Parse(read_bytes(path).lstrip(), True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not well-formed XML ({error})") from None
    if not names:
        raise InputError(f"{path}: it holds no <label name=...>, so it is not a Mulan label list")
    return names
