"""Reuters-21578: the ModApte split, with the topics that both of its parts have."""

import html
import re
from pathlib import Path

from mlcbench.data.dataset import Dataset
from mlcbench.data.files import read_bytes
from mlcbench.data.readers.documents import Documents, collect

_ROLES = {"TRAIN": "path", "TEST": "test"}
_HEADER = re.compile(r'<REUTERS TOPICS="YES" LEWISSPLIT="(TRAIN|TEST)"[^>]* NEWID="(\d+)">')
# Lines such as "Mergers/Acquisitions (ACQ)".
_MEANING = re.compile(r"^([^*@(\n]+) \(([A-Z-]+)\)\s*$", re.MULTILINE)


def read_reuters(files: dict[str, Path]) -> Dataset:
    """`files` holds the SGML files under any roles, in order, and perhaps the topics' `names`."""
    stories: dict[str, list[tuple[str, list[str], str]]] = {role: [] for role in _ROLES.values()}
    for path in (files[role] for role in sorted(files) if role != "names"):
        for story in read_bytes(path).decode("latin-1").split("</REUTERS>"):
            if header := _HEADER.search(story):
                topics = re.findall("<D>(.*?)</D>", _inside(story, "TOPICS"))
                stories[_ROLES[header[1]]].append((_text(story), topics, header[2]))
    training, test = ({topic for _, topics, _ in part for topic in topics} for part in stories.values())
    common = training & test
    parts = {role: Documents() for role in stories}
    for role, part in parts.items():
        for text, topics, number in stories[role]:
            if kept := [topic for topic in topics if topic in common]:
                part.texts.append(text)
                part.labels.append(kept)
                part.ids.append(number)
    described = _MEANING.findall(files["names"].read_text("latin-1")) if "names" in files else []
    return collect(parts, meanings={code.lower(): words for words, code in described})


def _text(story: str) -> str:
    """The title and body. A few stories have neither, only unmarked text."""
    text = f"{_inside(story, 'TITLE')}\n{_inside(story, 'BODY')}".strip()
    return html.unescape(text or _inside(story, "TEXT").partition(">")[2]).strip()


def _inside(story: str, tag: str) -> str:
    return story.partition(f"<{tag}")[2].partition(f"</{tag}>")[0].removeprefix(">")
