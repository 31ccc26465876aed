"""In words, the rule that really chose each method's labels. It is not always the one that was asked for."""

from collections import Counter
from collections.abc import Iterable

from mlcbench.evaluate.registry import METRICS
from mlcbench.evaluate.rules import Decision
from mlcbench.report.captions import sentences
from mlcbench.report.summary import Summary, counted

RULES = {
    "held_out": "one threshold, tuned for {metric} on held-out training rows",
    "own": "the method's own rule",
    "threshold": "a fixed threshold of {value}",
    "tuned": "one threshold, tuned for {metric} by cross-validation on the training rows",
    "per_label": "a threshold for each label, tuned by cross-validation on the training rows",
    "precision": "a threshold that aims at a precision of {value}",
    "top_k": "the {k} labels that score highest",
}
UNTUNED_NOTE = "Labels are the method's own choice"  # how the evaluation's note on such a fit begins


def rules_of(summary: Summary, methods: Iterable[str]) -> dict[str, Decision]:
    """The rule of each of `methods` that chose labels. No other rule applies to a method without scores."""
    rules = {}
    for method in methods:
        needs = {METRICS[metric].needs for metric in summary.metrics_of(method)}
        if "chosen labels" in needs:
            has_scores = needs != {"chosen labels"}
            rules[method] = summary.results.methods[method].decision if has_scores else Decision("own")
    return rules


def rule_words(rule: Decision) -> str:
    """Such as `the 3 labels that score highest`."""
    return RULES[rule.rule].format_map(vars(rule))


def untuned_caveat(summary: Summary, methods: Iterable[str]) -> str:
    """Counts the fits that fell back on their method's own rule; empty if none did."""
    notes = zip(*(summary.results.notes[key].to_pylist() for key in ("method", "note")), strict=True)
    fits = Counter(method for method, note in notes if note.startswith(UNTUNED_NOTE))
    named = [f"{counted(fits[m], 'fit')} of {summary.method_label(m)}" for m in methods if fits[m]]
    if not named:
        return ""
    return f"In {', '.join(named)}, no threshold could be tuned, and the method's own rule chose the labels."


def decision_words(summary: Summary) -> str:
    """Which rule chose the ranked methods' labels; empty if no metric of chosen labels was measured."""
    groups: dict[str, list[str]] = {}
    for method, rule in rules_of(summary, summary.ranked_methods).items():
        groups.setdefault(f"{rule.rule} ({rule_words(rule)})", []).append(summary.method_label(method))
    rules = [
        f"{words} for {', '.join(names)}" if len(groups) > 1 else words for words, names in groups.items()
    ]
    stated = f"Decision rule: {'; '.join(rules)}." if rules else ""
    return sentences(stated, untuned_caveat(summary, summary.ranked_methods))
