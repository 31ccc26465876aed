"""The few lines that a run prints when it ends."""

from collections import Counter

from mlcbench.report.claims.judge import judge
from mlcbench.report.decision_rules import decision_words
from mlcbench.report.doubts import doubts
from mlcbench.report.output.tables import as_terminal, one_line
from mlcbench.report.results import Results
from mlcbench.report.sections.caveats import caveats, holes, slice_notice
from mlcbench.report.sections.claims import tally_words
from mlcbench.report.sections.focus import headlines
from mlcbench.report.sections.ranking import NO_RANKING, overview, overview_caveats
from mlcbench.report.standings import Standings, rankings
from mlcbench.report.summary import Summary, counted, summarise

MOST_HOLES = 8
MOST_DATASETS = 3  # more are counted, and not named


def terminal_summary(results: Results) -> str:
    """What is missing or doubtful, then each ranking, then the tally of verdicts."""
    summary = summarise(results)
    tables = [_ranking(summary, standings) for standings in rankings(summary)] or [NO_RANKING]
    parts = [
        slice_notice(results),
        _holes(summary),
        _doubts(summary),
        *tables,
        "\n".join(map(one_line, headlines(summary))),
        one_line(decision_words(summary)),
    ]
    for heading, ours in ("Claims", False), ("Our own hypotheses", True):
        if verdicts := Counter(one.verdict for one in judge(results) if one.claim.hypothesis == ours):
            parts.append(f"{heading}: {tally_words(verdicts)}")
    return "\n\n".join(filter(None, parts))


def _holes(summary: Summary) -> str:
    lines = [
        f"{status}: {method} on {where} ({counted(count, 'run')}): {reason[:300]}"
        for status, method, where, count, reason in holes(summary)
    ]
    if len(lines) > MOST_HOLES:
        lines[MOST_HOLES:] = [f"and {len(lines) - MOST_HOLES} more, listed in the report"]
    return "\n".join(map(one_line, lines + caveats(summary)))


def _doubts(summary: Summary) -> str:
    places: dict[str, dict[str, list[str]]] = {}
    for doubt in doubts(summary):
        places.setdefault(doubt.kind, {}).setdefault(doubt.method, []).append(doubt.dataset)
    lines = []
    for kind, methods in places.items():
        where = [", ".join(d) if len(d) <= MOST_DATASETS else f"{len(d)} data sets" for d in methods.values()]
        lines.append(f"{kind}: {'; '.join(map('{} on {}'.format, methods, where))}")
    return "\n".join(map(one_line, lines))


def _ranking(summary: Summary, standings: Standings) -> str:
    table = overview(summary, standings)
    lines = [one_line(table.caption), as_terminal(table), one_line(overview_caveats(summary, standings))]
    return "\n".join(filter(None, lines))
