"""Build a study's report: the page, its tables and figures as files, and the verdicts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from mlcbench.data.store import write_table
from mlcbench.paths import RANKING, atomic
from mlcbench.report.blocks import Block, Figure, Note, Section, Table, quotes_rows
from mlcbench.report.claims.judge import judge
from mlcbench.report.claims.record import claims_table
from mlcbench.report.manuscript.build import manuscript
from mlcbench.report.output.figures import render
from mlcbench.report.output.latex import as_latex
from mlcbench.report.output.page import render_page, render_ranking
from mlcbench.report.output.tables import as_csv, as_markdown
from mlcbench.report.output.terminal import terminal_summary
from mlcbench.report.results import Results
from mlcbench.report.sections.index import SECTIONS
from mlcbench.report.summary import summarise

WRITTEN = {"tables": (".csv", ".md", ".tex"), "figures": (".svg", ".png")}
WRITTEN |= {"paper/tables": (".tex",), "paper/figures": (".tex", ".pdf")}


class Built(NamedTuple):
    """A report's summary for the terminal, and every file that it wrote."""

    summary: str
    files: list[Path]


def build_report(results: Results, folder: Path) -> Built:
    """Write report.html, tables/, figures/, paper/ and claims.parquet into `folder`."""
    sections = list(_sections(results))
    files, images = {}, {}
    for block in (block for section in sections for block in section.blocks):
        if isinstance(block, Table):
            # The byte-order mark is what makes Excel read a CSV file as UTF-8.
            files[f"tables/{block.name}.csv"] = as_csv(block).encode("utf-8-sig")
            files[f"tables/{block.name}.md"] = as_markdown(block).encode()
            files[f"tables/{block.name}.tex"] = as_latex(block).encode()
        elif isinstance(block, Figure):
            images[block.name], files[f"figures/{block.name}.png"] = render(block)
            files[f"figures/{block.name}.svg"] = images[block.name]
    files |= {f"paper/{name}": content for name, content in manuscript(summarise(results)).items()}
    files[RANKING] = render_ranking(results).encode()
    page = render_page(results, sections, images)

    for name, suffixes in WRITTEN.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for former in (folder / name).iterdir():
            if former.suffix in suffixes:
                former.unlink()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    write_table(folder / "claims.parquet", claims_table(judge(results)))
    with atomic(folder / "report.html") as scratch:
        scratch.write_bytes(page.encode())
    written = [folder / name for name in (*files, "claims.parquet", "report.html")]
    return Built(terminal_summary(results), written)


def _sections(results: Results) -> Iterator[Section]:
    """The sections that have something to show, each block under a safe file name of its own."""
    taken: set[tuple[type, str]] = set()

    def renamed(block: Block) -> Block:
        if isinstance(block, Note):
            return block
        name = stem = re.sub(r"[^\w@+=-]+", "_", block.name).strip("_-")[:60] or "unnamed"
        number = 1
        while (type(block), name.casefold()) in taken:
            number += 1
            name = f"{stem}_{number}"
        taken.add((type(block), name.casefold()))
        return replace(block, name=name)

    def is_shown(block: Block) -> bool:
        is_empty = isinstance(block, Table) and not block.rows
        return not is_empty and (results.study.quote_rows or not quotes_rows(block))

    papers = {f"papers.{paper.paper}" for paper in results.claims}
    for module in (name for name in SECTIONS if "." not in name or name in papers):
        path = module if "." in module else f"sections.{module}"
        section = import_module(f"mlcbench.report.{path}").section(results)
        if section and (blocks := [*filter(is_shown, section.blocks)]):
            yield Section(section.title, list(map(renamed, blocks)))
