"""The few lines that a run prints when it ends."""

from collections import Counter
from dataclasses import replace

from mlcbench.report.blocks import Cell, Note, Table
from mlcbench.report.claims.judge import judge
from mlcbench.report.output.tables import as_terminal
from mlcbench.report.results import Results
from mlcbench.report.sections.holes import hole_rows, not_run_notes
from mlcbench.report.sections.ranking import ranking_table
from mlcbench.report.standings import Standings, rankings
from mlcbench.report.summary import Summary, summarise

MOST_HOLES = 8
MOST_DATASETS = 3  # with more, the table gives ranks and overall means alone


def terminal_summary(results: Results) -> str:
    summary = summarise(results)
    parts = [_holes(summary), *(_ranking(summary, table) for table in rankings(summary))]
    if len(parts) == 1:
        parts.append("There is no ranking: no ranked method finished a ranked data set.")
    if verdicts := Counter(judgement.verdict for judgement in judge(results)):
        parts.append(
            "Claims: " + ", ".join(f"{verdict} {count}" for verdict, count in verdicts.most_common())
        )
    lines = "\n\n".join(filter(None, parts)).split("\n")
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)


def _holes(summary: Summary) -> str:
    holes = [
        f"{status}: {method} on {where} ({count} runs): {' '.join(str(reason).split())[:300]}"
        for status, method, where, count, reason in hole_rows(summary)
    ]
    if len(holes) > MOST_HOLES:
        holes[MOST_HOLES:] = [f"and {len(holes) - MOST_HOLES} more, listed in the report"]
    notes: list[Note] = not_run_notes(summary)
    return "\n".join(holes + [note.text for note in notes])


def _ranking(summary: Summary, standings: Standings) -> str:
    table: Table = ranking_table(summary, standings)
    if len(standings.datasets) > MOST_DATASETS:
        kept = len(table.columns) - len(standings.datasets)
        rows = [
            [replace(e, best=False) if isinstance(e, Cell) else e for e in row[:kept]] for row in table.rows
        ]
        table = replace(table, columns=table.columns[:kept], rows=rows)
    names = ", ".join(map(summary.dataset_label, standings.datasets))
    lines = [f"Ranking by {standings.metric} on {names}", as_terminal(table), standings.left_out(summary)]
    return "\n".join(filter(None, lines))
