"""A paragraph that says how the results were made, from what the study really did."""

from collections.abc import Iterable, Iterator, Mapping

from mlcbench.evaluate.significance import FEWEST_DATASETS
from mlcbench.report.captions import BOOTSTRAP, percent
from mlcbench.report.decision_rules import rule_words, rules_of, untuned_caveat
from mlcbench.report.facts import SplitFacts
from mlcbench.report.manuscript.references import References
from mlcbench.report.output.latex import escape, prose
from mlcbench.report.sections.caveats import caveats, holes, slice_notice
from mlcbench.report.standings import rankings
from mlcbench.report.summary import FIXED_SPLITS, MARKED_BASES, MARKED_NATURES, Summary, counted


def protocol(summary: Summary, references: References) -> str:
    """LaTeX, with a sentence on each line."""
    results, versions = summary.results, summary.results.provenance.versions
    warnings = [slice_notice(results), *caveats(summary)]
    if failed := sum(hole.runs for hole in holes(summary)):
        warnings.append(f"{counted(failed, 'fit')} gave no result, and the tables mark the gaps.")
    made = f"The experiments were run with mlcbench {versions['mlcbench']} and the seed {results.study.seed}."
    sentences = [
        *_data(summary, references),
        *_methods(summary, references),
        *_statistics(summary, references),
        *map(escape, filter(None, [*warnings, made])),
    ]
    return "\n".join([r"\paragraph{Experimental protocol.}", *sentences, ""])


def _listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def _by_value(values: Mapping[str, str], everything: str) -> Iterator[tuple[str, str]]:
    """Each distinct value, with the names that have it; `everything` stands for several that all agree."""
    for value in dict.fromkeys(values.values()):
        names = [escape(name) for name in values if values[name] == value]
        yield value, everything if len(names) == len(values) > 1 else _listed(names)


def _split_words(split: SplitFacts) -> str:
    if split.kind == "given":
        words = "the given training and test parts"
    elif split.kind == "per_class":
        words = f"a draw of {split.train} training and {split.test} test rows from each class"
    elif split.kind == "time":
        words = f"{counted(split.folds or 1, 'test span')} in time, after training on the earlier rows"
    elif split.test_share:
        words = f"one {split.kind} split that tests {percent(split.test_share)} of the rows"
    else:
        words = f"{split.kind} {split.folds}-fold cross-validation"
    return words + (f", repeated {split.repeats} times" if split.repeats > 1 else "")


def _data(summary: Summary, references: References) -> Iterator[str]:
    if not summary.datasets:
        return
    facts = {name: summary.results.datasets[name] for name in summary.datasets}
    cited = _listed(escape(summary.dataset_label(name)) + references.of_dataset(name) for name in facts)
    yield f"The data {'sets are' if len(facts) > 1 else 'set is'} {cited}."
    for split, names in _by_value({name: _split_words(one.split) for name, one in facts.items()}, "each"):
        yield f"For {names} we use {escape(split)}."
    if any(one.split.kind == "stratified" for one in facts.values()):
        yield f"Stratification is iterative, after Sechidis et al.{references.cite('sechidis2011')}."
    yield "All methods get the same folds, and preprocessing is fitted on training rows only."
    for nature, words in MARKED_NATURES.items():
        if any(one.nature == nature for one in facts.values()):
            yield f"{words}, is marked ({nature})."
    kinds = {kind for one in facts.values() for variant in one.variants.values() for kind in variant}
    if "noise" in kinds:
        yield "Label noise flips each training label independently, and leaves the test labels as they are."
    if "missing" in kinds:
        yield "Missing labels are hidden in the training rows only."
    if "train_share" in kinds:
        yield "Learning curves use nested random samples of each fold's training rows."


def _methods(summary: Summary, references: References) -> Iterator[str]:
    entries = {name: one for name, one in summary.results.methods.items() if not (one.floor or one.swept)}
    labels = {name: summary.method_label(name) for name in entries}
    yield f"We run {_listed(escape(labels[name]) + references.of_method(name) for name in entries)}."
    for basis, words in MARKED_BASES.items():
        if any(one.basis == basis for one in entries.values()):
            yield f"A method marked ({basis}) {words}."
    if models := summary.results.provenance.pretrained:
        yield f"We use the pretrained {'models' if models[1:] else 'model'} {_listed(map(escape, models))}."
    if outside := [escape(labels[name]) for name, one in entries.items() if one.basis == "outside"]:
        yield f"The scores of {_listed(outside)} were made by other programs on the exported folds."
    tuned = {
        labels[name]: f"{one.candidates} settings" for name, one in entries.items() if one.candidates > 1
    }
    for settings, names in _by_value(tuned, _listed(map(escape, tuned or [""]))):
        yield f"For {names}, a search tries {settings} on held-out parts of each fold's training rows."
    if len(tuned) + len(outside) < len(entries):
        yield f"{'The other' if tuned or outside else 'All'} methods keep their stated or default settings."
    for name, one in entries.items():
        for dataset in filter(one.by_dataset.__contains__, summary.datasets):
            apart = one.on(dataset)
            setup = f"tries {apart.candidates} settings" if apart.grid else "has one stated setting"
            yield f"On {escape(summary.dataset_label(dataset))}, {escape(labels[name])} {setup}."
    if summary.floor:
        yield "The floor ranks labels by their frequency, and takes no part in ranks or tests."
    rules = {labels[name]: rule_words(rule) for name, rule in rules_of(summary, entries).items()}
    for rule, names in _by_value(rules, "every method"):
        yield f"For {names}, labels are chosen by {prose(rule)}."
    if caveat := untuned_caveat(summary, entries):
        yield escape(caveat)


def _statistics(summary: Summary, references: References) -> Iterator[str]:
    if len(summary.ranked_methods) < 2:
        return
    splits = [summary.results.datasets[name].split for name in summary.datasets]
    single = [(one.folds or 1) * (1 if one.kind in FIXED_SPLITS else one.repeats) == 1 for one in splits]
    if not all(single):
        yield (
            r"Two methods are compared on a data set by a two-sided paired $t$-test over the folds at 5\%, "
            "with Nadeau and Bengio's allowance for overlapping training rows"
            f"{references.cite('nadeau2003')}."
        )
    if any(single):
        yield BOOTSTRAP.replace("the interval", "the test")
    if focus := summary.results.study.focus:
        yield (
            f"Holm's correction{references.cite('holm1979')} covers the comparisons of "
            f"{escape(summary.method_label(focus))} with its rivals, separately for each data set and metric."
        )
    enough = any(len(table.datasets) >= FEWEST_DATASETS for table in rankings(summary))
    if enough and (focus or summary.results.study.metrics):
        tests = "the Wilcoxon signed-rank, Friedman" if focus else "the Friedman"
        yield f"Across data sets we use {tests} and Nemenyi tests{references.cite('demsar2006')}."
