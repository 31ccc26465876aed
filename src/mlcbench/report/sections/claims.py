"""Each paper's claims, with their verdicts."""

from collections import Counter
from dataclasses import replace
from typing import get_args

from mlcbench.evaluate.significance import Effect
from mlcbench.report.blocks import Badge, Block, Entry, Note, Row, Section, Table
from mlcbench.report.claims.case import Verdict
from mlcbench.report.claims.judge import Judgement, judge
from mlcbench.report.claims.record import check_texts, footing
from mlcbench.report.generic import effect_cell
from mlcbench.report.results import Results

CAPTION = (
    "A claim holds if all its checks clearly do, and mostly holds if more than half do. It is contradicted "
    "only on the paper's own data, without a reconstruction or stand-in, and by an interval that allows for "
    "the number of comparisons. A positive lead favours the claim's method."
)
OURS = "Our own hypotheses, which the paper does not test"
HEADINGS = {"dataset": "Data set", "budget": "Search"}  # where the column's own name will not do


def section(results: Results) -> Section:
    """For each claims file, tables of the paper's claims, of our own hypotheses, and of all checks."""
    blocks: list[Block] = []
    for paper in results.claims:
        judged = [judgement for judgement in judge(results) if judgement.paper is paper]
        judged.sort(key=lambda judgement: judgement.verdict == "not run")
        name, columns = paper.paper, ["Claim", "Verdict", "What was found", "Rests on"]
        for stem, heading, ours in ("claims", paper.title or name, False), ("hypotheses", OURS, True):
            part = [judgement for judgement in judged if judgement.claim.hypothesis == ours]
            title = f"{heading}: {tally_words(Counter(judgement.verdict for judgement in part))}"
            caption = "They are judged in the same way as its claims." if ours else CAPTION
            blocks.append(Table(f"{stem}_{name}", caption, columns, list(map(_claim_row, part)), title=title))
        if paper.source:
            blocks.append(Note(f"Source: {paper.source}"))
        blocks.append(_checks_table(name, judged))
    return Section("Claims", blocks)


def _claim_row(judgement: Judgement) -> Row:
    claim = judgement.claim
    says = claim.says + (f" ({claim.where})" if claim.where else "")
    says = f"Substitute protocol: {says}" if claim.substitute else says
    evidence = dict.fromkeys(check.finding.evidence for check in judgement.checks)
    rests_on = [*evidence, *footing(judgement.checks).values(), claim.note]
    return [says, Badge(judgement.verdict), _found(judgement), " · ".join(filter(None, rests_on)) or None]


def effect_text(effect: Effect | None) -> str | None:
    """Such as `+0.0123 [+0.0040, +0.0206]`."""
    interval = " [{:+z.4f}, {:+z.4f}]".format(*effect.interval) if effect and effect.interval else ""
    return f"{effect.value:+z.4f}{interval}" if effect else None


def _found(judgement: Judgement) -> str:
    findings = [check.finding for check in judgement.checks]
    if judgement.verdict == "not run":
        reasons = list(dict.fromkeys(finding.detail for finding in findings))
        return "; ".join(reasons[:3]) + (f"; and {len(reasons) - 3} more" if len(reasons) > 3 else "")
    cases = [c.case for c in judgement.checks if c.finding.verdict != "not run" and not c.across]
    names = dict.fromkeys(case.summary.dataset_label(case.datasets[0]) for case in cases)
    place = f"On {', '.join(names)}: " if names else ""
    # A share of cells would read as a lead; the detail gives their count.
    counts_cells = judgement.claim.test in ("wins_most", "best_on_most")
    effects = [finding.effect for finding in findings if finding.effect and not counts_cells]
    if len(findings) == 1:
        return place + "; ".join(filter(None, (*map(effect_text, effects), findings[0].detail)))
    rule = ", most of which must hold" if judgement.claim.require == "most" else ""
    found = f"{place}{len(findings)} checks{rule}; {tally_words(judgement.tally)}"
    if leads := [finding.agrees for finding in findings if finding.agrees is not None]:
        found += f". The means agree with the claim in {sum(leads)} of {len(leads)}"
    if len(effects) == 1:
        return f"{found}. {effect_text(effects[0])}"
    if not effects or len(judgement.claim.metrics) > 1:  # their scales differ
        return found
    values = [effect.value for effect in effects]
    return f"{found}. Effects from {min(values):+z.4g} to {max(values):+z.4g}"


def tally_words(tally: Counter[Verdict]) -> str:
    """Such as `3 hold, 1 not run`."""
    named = {v: v if tally[v] == 1 else v.replace("holds", "hold") for v in get_args(Verdict) if tally[v]}
    return ", ".join(f"{tally[verdict]} {words}" for verdict, words in named.items())


def _checks_table(name: str, judged: list[Judgement]) -> Table:
    rows: list[dict[str, Entry]] = []
    for check in (check for judgement in judged for check in judgement.checks):
        row = {HEADINGS.get(key, key.capitalize()): text or None for key, text in check_texts(check).items()}
        before = {key: row.pop(key) for key in list(row)[: list(row).index("Evidence")]}
        effect = {"Verdict": Badge(check.finding.verdict), "Effect": effect_cell(check.finding.effect)}
        rows.append({**before, **effect, **row})
    caption = "Effects with their 95% intervals (wider where the detail says so), bold if clear of zero."
    return replace(
        Table.of(f"checks_{name}", caption, rows, True, f"All {len(rows)} checks"), shown_rows=1000
    )
