"""The files of paper/, and a main.tex that includes them all."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from mlcbench.evaluate.significance import FEWEST_DATASETS
from mlcbench.registry import METHODS
from mlcbench.report.blocks import Figure, Table
from mlcbench.report.critical_difference import diagram
from mlcbench.report.leads import chosen_metrics
from mlcbench.report.manuscript.protocol import protocol
from mlcbench.report.manuscript.references import References
from mlcbench.report.manuscript.results_table import results_table
from mlcbench.report.output.figures import as_pdf
from mlcbench.report.output.latex import FLOATS_AT_ONCE, as_latex, escape, fitted, plain_name, prose
from mlcbench.report.sections.ablations import ablation_tables, curves
from mlcbench.report.sections.data import profile_table
from mlcbench.report.sections.focus import across_datasets
from mlcbench.report.standings import study_standings
from mlcbench.report.summary import Summary
from mlcbench.report.titles import method_title

PREAMBLE = r"""% Every run writes this folder again, so edit a copy. To compile it:
%   pdflatex main && bibtex main && pdflatex main && pdflatex main
\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern,booktabs,graphicx}
\usepackage[margin=2.5cm]{geometry}
"""
OTHER_SCRIPTS = r"""% pdflatex shows a character that it cannot set by its number.
\ifdefined\DeclareUnicodeCharacter
\newcommand\fallback[2]{\ifcsname u8:\detokenize{#1}\endcsname\else\DeclareUnicodeCharacter{#2}{[U+#2]}\fi}
"""


class Titled(Summary):
    """A summary that shows a built-in method by its published name, unless the study gave it another."""

    def __init__(self, summary: Summary) -> None:
        vars(self).update(vars(summary))

    def method_label(self, method: str) -> str:
        label, title = super().method_label(method), method_title(method)
        is_plain = method in METHODS and self.results.methods[method].method == method
        return title + label.removeprefix(method) if is_plain and title not in self.methods else label


def manuscript(summary: Summary) -> dict[str, bytes]:
    """The content of each file, by its path inside paper/."""
    summary, references = Titled(summary), References(summary)
    texts, images, inputs = {"protocol.tex": protocol(summary, references)}, {}, []
    for number, block in enumerate(_blocks(summary), 1):
        folder, stem = "tables" if isinstance(block, Table) else "figures", plain_name(block.name)[:80]
        names = (f"{stem}_{n}" if n > 1 else stem for n in count(1))
        name = next(n for n in names if f"{folder}/{n}.tex".lower() not in map(str.lower, texts))
        if isinstance(block, Table):
            texts[f"tables/{name}.tex"] = as_latex(replace(block, name=name))
        else:
            images[f"figures/{name}.pdf"] = as_pdf(block)
            texts[f"figures/{name}.tex"] = _float(name, block.caption)
        inputs += [rf"\input{{{folder}/{name}}}", *[r"\clearpage"] * (number % FLOATS_AT_ONCE == 0)]

    study = summary.results.study
    body = [
        rf"\section*{{\raggedright {escape(study.title or study.name)}}}",
        r"{\sloppy\input{protocol}\par}",
        *inputs,
    ]
    body += [r"\clearpage", r"\bibliographystyle{plain}", r"\bibliography{references}"] * bool(
        references.cited
    )
    foreign = sorted({sign for text in (*texts.values(), *body) for sign in text if not sign.isascii()})
    fallbacks = "".join(f"\\fallback{{{sign}}}{{{ord(sign):04X}}}\n" for sign in foreign)
    document = "\n".join([r"\begin{document}", *body, r"\end{document}", ""])
    texts["main.tex"] = PREAMBLE + (f"{OTHER_SCRIPTS}{fallbacks}\\fi\n" if foreign else "") + document
    texts["references.bib"] = references.as_bibtex()
    return {name: text.encode() for name, text in texts.items()} | images


def _blocks(summary: Summary) -> Iterator[Table | Figure]:
    study, metrics = summary.results.study, chosen_metrics(summary)
    tables = [profile_table(summary), *(results_table(summary, metric) for metric in metrics)]
    tables += [across_datasets(summary, study.focus, metric) for metric in metrics] if study.focus else []
    yield from (table for table in (*tables, *ablation_tables(summary)) if table.rows)
    if study.focus or study.metrics:  # the first PDF figure takes as long as a small study's whole report
        for standings in (study_standings(summary, metric) for metric in metrics):
            if standings and len(standings.methods) > 1 and len(standings.datasets) >= FEWEST_DATASETS:
                yield diagram(summary, standings)
    yield from curves(summary)


def _float(name: str, caption: str) -> str:
    lines = [
        r"\begin{figure}[htbp]",
        r"\centering\sloppy",
        fitted(rf"\includegraphics{{figures/{name}.pdf}}"),
    ]
    return "\n".join([*lines, rf"\caption{{{prose(caption)}}}\label{{fig:{name}}}", r"\end{figure}", ""])
