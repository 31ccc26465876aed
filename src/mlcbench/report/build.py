"""Build a study's report: the page, its tables and figures as files, and the verdicts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from mlcbench.data.store import write_table
from mlcbench.paths import atomic
from mlcbench.report.blocks import Block, Figure, Note, Section, Table
from mlcbench.report.claims.judge import judge
from mlcbench.report.claims.record import claims_table
from mlcbench.report.output.figures import render
from mlcbench.report.output.page import render_page
from mlcbench.report.output.tables import as_csv, as_latex, as_markdown
from mlcbench.report.output.terminal import terminal_summary
from mlcbench.report.results import Results
from mlcbench.report.sections.index import SECTIONS
from mlcbench.report.summary import counted, summarise

WRITTEN = {"tables": (".csv", ".md", ".tex"), "figures": (".svg", ".png")}


def build_report(results: Results, folder: Path) -> str:
    """Write report.html, tables/, figures/ and claims.parquet, and give the summary for the terminal."""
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
    page = render_page(results.study, _facts(results), sections, images)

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
    return terminal_summary(results)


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

    for module in SECTIONS:
        if section := import_module(f"mlcbench.report.sections.{module}").section(results):
            blocks = [
                renamed(block) for block in section.blocks if not isinstance(block, Table) or block.rows
            ]
            if blocks:
                yield Section(section.title, blocks)


def _facts(results: Results) -> str:
    summary, search = summarise(results), results.study.get("search") or {}
    facts = [counted(len(summary.methods), "method"), counted(len(summary.datasets), "data set")]
    facts.append(counted(results.runs.num_rows, "run"))
    if search.get("budget"):
        facts.append(f"search budget {search['budget']}")
    return " · ".join([*facts, f"seed {results.study['seed']}"])
