"""Every link of the manual leads somewhere, and so does every page that the code names."""

import json
import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "config/README.md",
    *sorted((ROOT / "docs").rglob("*.md")),
    *sorted((ROOT / "docs").glob("*.ipynb")),
]
CODE_FOLDERS = ("src", "config", "workflow", "profiles", "benchmarks")
CODE_SUFFIXES = (".py", ".smk", ".yaml", ".html", ".bib")
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)|\b(?:src|href)=\"([^\"]+)\"", re.MULTILINE)
NAMED_PAGE = re.compile(r"\bdocs/[\w/-]+\.(?:md|ipynb)(?:#[\w-]+)?")


def prose(page):
    """A page's Markdown, without its fenced code."""
    text = page.read_text("utf-8")
    if page.suffix == ".ipynb":
        cells = json.loads(text)["cells"]
        text = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    return re.sub(r"^ *```.*?^ *```", "", text, flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """The anchors that GitHub gives the page's headings."""
    counts = Counter()
    for heading in re.findall(r"^#{1,6} +(.+?) *$", prose(page), re.MULTILINE):
        words = re.sub(r"\]\([^)]*\)", "", heading).lower()
        counts[re.sub(r"[^\w -]", "", words).replace(" ", "-")] += 1
    return {f"{name}-{n}" if n else name for name, count in counts.items() for n in range(count)}


def resolves(target, page):
    path, _, anchor = unquote(target).partition("#")
    file = page.parent / path if path else page
    return file.exists() and (not anchor or (file.suffix == ".md" and anchor in anchors(file)))


def broken_links(page):
    without_code = re.sub(r"`[^`\n]*`", "", prose(page))
    targets = ["".join(groups) for groups in LINK.findall(without_code)]
    return [target for target in targets if not re.match(r"[a-z]+:", target) and not resolves(target, page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_resolves(page):
    assert broken_links(page) == []


def test_every_page_that_the_code_names_exists():
    files = [file for folder in CODE_FOLDERS for file in (ROOT / folder).rglob("*")]
    named = {
        (str(file.relative_to(ROOT)), target)
        for file in files
        if file.suffix in CODE_SUFFIXES
        for target in NAMED_PAGE.findall(file.read_text("utf-8"))
    }
    assert named
    assert sorted(pair for pair in named if not resolves(pair[1], ROOT / "README.md")) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    (page := tmp_path / "page.md").write_text(
        "# A model's `file`\n## Twice\n## Twice\n```\n# Comment\n[in code](nowhere.md)\n```\n"
        "[a](#a-models-file) [b](page.md#twice-1) [c](https://example.org) `[d](nowhere.md)`\n"
        '[e](#comment) [f](page.md#twice-2) [g](gone.md) <img src="gone.png">\n'
    )
    assert broken_links(page) == ["#comment", "page.md#twice-2", "gone.md", "gone.png"]
