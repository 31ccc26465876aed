"""The method that the study is about, against each of its rivals."""

from dataclasses import replace

from mlcbench.evaluate import significance as tests
from mlcbench.report.blocks import Block, Cell, Entry, Note, Row, Section, Table
from mlcbench.report.captions import bootstrap_caveat, counted_datasets, sentences, variants_caveat
from mlcbench.report.generic import digits_for, effect_cell, p_cell
from mlcbench.report.leads import Lead, chosen_metrics, leads_over, least_holm_p
from mlcbench.report.results import Results
from mlcbench.report.standings import rankings
from mlcbench.report.summary import Summary, counted, summarise

ByDataset = dict[str, dict[str, Lead]]


def section(results: Results) -> Section | None:
    """For each chosen metric: a headline, the leads on each data set, and the test across data sets."""
    summary, focus = summarise(results), results.study.focus
    if not focus:
        return None
    blocks: list[Block] = [Note(sentence) for sentence in headlines(summary)]
    for place, metric in enumerate(chosen_metrics(summary)):
        tables = [_on_each(summary, focus, metric), across_datasets(summary, focus, metric)]
        blocks += [replace(table, folded=place > 0) for table in tables]
    return Section(f"{summary.method_label(focus)} against its rivals", blocks)


def headlines(summary: Summary) -> list[str]:
    """For each chosen metric, how many of the focus method's comparisons are significant."""
    if not (focus := summary.results.study.focus):
        return []
    name, found = summary.method_label(focus), []
    for metric in chosen_metrics(summary):
        leads = [
            (rival, lead) for one in _leads(summary, focus, metric).values() for rival, lead in one.items()
        ]
        if tested := [(rival, lead.sign) for rival, lead in leads if lead.p is not None]:
            behind = [summary.method_label(rival) for rival, sign in tested if sign < 0]
            found.append(
                f"By {metric}, {name} is significantly ahead in {sum(sign > 0 for _, sign in tested)} of "
                f"{counted(len(tested), 'comparison')} with a rival on a data set, and behind in "
                + (f"{len(behind)} (against {', '.join(dict.fromkeys(behind))})." if behind else "none.")
            )
    return found or [f"{name} has no complete result that can be tested against a rival's."]


def _rivals(summary: Summary, focus: str) -> list[str]:
    """The other ranked methods, then the floor, which is shown but never tested."""
    return [*(name for name in summary.ranked_methods if name != focus), *summary.floor]


def _leads(summary: Summary, focus: str, metric: str) -> ByDataset:
    rivals = _rivals(summary, focus)
    leads = {name: leads_over(summary, name, focus, rivals, metric) for name in summary.ranked_datasets}
    return {dataset: found for dataset, found in leads.items() if found}


def _on_each(summary: Summary, focus: str, metric: str) -> Table:
    def cell(lead: Lead | None) -> Cell | None:
        shown = lead and effect_cell(lead.effect, digits_for(metric))
        note = f"p = {lead.p:.2g}" if lead and lead.p is not None else ""
        return lead and shown and replace(shown, best=lead.sign != 0, note=note)

    leads, name = _leads(summary, focus, metric), summary.method_label(focus)
    rows: list[Row] = [
        [summary.method_label(rival), *cells]
        for rival in _rivals(summary, focus)
        if any(cells := [cell(one.get(rival)) for one in leads.values()])
    ]
    title = f"The lead of {name} in {metric}"
    caption = sentences(
        f"{title}. Positive is better. The 95% intervals are paired and not adjusted. Each p has Holm's "
        "correction over the rivals on that data set, and bold marks one below 0.05.",
        *(bootstrap_caveat(summary, table) for table in rankings(summary)[:1]),
        variants_caveat(summary, leads),
    )
    columns = [f"{name} against", *map(summary.dataset_label, leads)]
    return Table(f"focus_{metric}", caption, columns, rows, title=title)


def across_datasets(summary: Summary, focus: str, metric: str) -> Table:
    """Wins, ties and losses against each rival, and Wilcoxon's test where there are data sets enough."""
    leads = _leads(summary, focus, metric)
    gaps = {r: [one[r].effect.value for one in leads.values() if r in one] for r in _rivals(summary, focus)}
    raw = {
        rival: tests.wilcoxon(some)
        for rival, some in gaps.items()
        if len(some) >= tests.FEWEST_DATASETS and rival not in summary.floor
    }
    adjusted = dict(zip(raw, tests.holm([*raw.values()]), strict=True))
    rows: list[dict[str, Entry]] = [
        {
            "Rival": summary.method_label(rival),
            "Mean lead": Cell(sum(some) / len(some), digits=digits_for(metric)),
            **dict(zip(("Wins", "Ties", "Losses"), tests.win_tie_loss(some), strict=True)),
            "Wilcoxon-Holm p": p_cell(adjusted[rival]) if rival in raw else None,
        }
        for rival, some in gaps.items()
        if some and len(leads) > 1
    ]
    title = f"{summary.method_label(focus)} across {counted_datasets(summary, [*leads])}, by {metric}"
    caption = f"{title}. Wins, ties and losses compare the means."
    if raw:
        caption += f" Holm's correction is over its {counted(len(raw), 'comparison')}."
        if (least := least_holm_p(len(raw), len(leads))) >= tests.ALPHA:
            caption += f" With so few data sets, no p can be below {least:.2f}."
    return Table.of(f"focus_across_{metric}", caption, rows, title=title)
