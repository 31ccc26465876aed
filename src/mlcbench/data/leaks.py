"""Features that give the labels away: a copy or a count of them, and the running number of a sorted file."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from mlcbench.data.dataset import TRAIN, Dataset
from mlcbench.data.features import Views, with_categories
from mlcbench.data.labels import Labels
from mlcbench.data.readers.layout import ENOUGH_ROWS, Layout, Names, folded, listed
from mlcbench.errors import InputError
from mlcbench.numerics.matrices import Matrix, to_dense

RUNNING_NUMBER, LABEL_COUNT = "is a running number", "counts a row's labels"
CHANCE = 0.05  # that some feature equals some label, if all are unrelated
# On fewer rows than this an honest category may decide a label. So may a flag, such as a rare word, if
# those rows are also less than this share of all.
_FEW_ROWS, _FEW_SHARE = 50, 0.05
_MARKS = {"", "0", "1", "-1", "2", "x"}  # the values of a flag
_HEAD_ROWS = 1000  # enough to rule out nearly every column
_IN_ORDER = 0.95  # the share of a running number's steps that go one way
_DENSE_RANGE = 1.25  # a shuffled running number spans at most so many numbers for each row
_SORTED_DEVIATIONS = 4  # by which neighbours share a label more often than chance has it, in a sorted file
_ALL_LABELS = -1
_WHOLE = re.compile(r"[0-9]+(\.0*)?")
# Whole numbers under such a name measure something, even if the file is sorted by them.
_QUANTITY_NAME = re.compile(
    r"(?i)(^|[\W_])(year|yr|jahr|age|month|week|day|hour|minute|second|duration|price|cost|amount|income|salary"
    r"|sale|revenue|population|count|score|dose|size|length|width|height|depth|distance|area|volume|mass|weight"
    r"|speed|pressure|temp|temperature|(lip|ac|flu|liqu|sol|pa|b)id|[mck][gm]|m[ls]|k?hz|usd|eur)s?([\W_]|$)"
)


@dataclass(frozen=True)
class Match:
    """A column that agrees with labels in every row where both are known."""

    label: int  # one of those labels, or _ALL_LABELS for their count
    log_odds: float  # against agreeing so by chance
    by_name: bool  # whether the column's name or words are those of the labels


@dataclass
class LabelCopies:
    """Finds the columns that repeat `labels`: as they are, negated, in other words, or as a list."""

    labels: Labels

    @cached_property
    def _support(self) -> np.ndarray:
        return self.labels.support

    @cached_property
    def _names(self) -> set[str]:
        return set(map(str.casefold, self.labels.space.names))

    @cached_property
    def _counts(self) -> np.ndarray:
        """Each row's number of labels, or NaN if some are unknown."""
        counts, unknown = self.labels.positives.getnnz(axis=1), self.labels.unknown
        return counts if unknown is None else np.where(unknown.getnnz(axis=1), np.nan, counts)

    def _match_count(self, codes: np.ndarray, words: Sequence[str]) -> Match | None:
        """For numbers that say how many labels a row has, or whether it has any."""
        numbers = np.array([*(float(it) if _WHOLE.fullmatch(it) else -1 for it in words), np.nan])
        for rows in slice(_HEAD_ROWS), slice(None):
            values, counts = numbers[np.maximum(codes[rows], -1)], self._counts[rows]
            known = ~np.isnan(values + counts)
            values, counts = values[known], counts[known]
            if not any(np.array_equal(values, it) for it in (counts, counts > 0, counts == 0)):
                return None
        unusual = len(values) - int(np.bincount(values.astype(int), minlength=1).max())
        is_rare = values.max(initial=0) <= 1 and unusual <= min(_FEW_ROWS, len(values) * _FEW_SHARE)
        return None if is_rare else Match(_ALL_LABELS, _log_choose(len(values), unusual), False)

    def may_repeat(self, distinct_values: int) -> bool:
        """Whether a column of single values has few enough for half of them to be labels."""
        return distinct_values <= min(2 * self.labels.shape[1] + 1, _HEAD_ROWS // 2)

    def match_values(self, name: str, codes: np.ndarray, words: Sequence[str]) -> Match | None:
        """For a column whose row i holds `words[codes[i]]`, or nothing if that code is negative."""
        return self._match_each(name, codes, words) or self._match_count(codes, words)

    def _match_each(self, name: str, codes: np.ndarray, words: Sequence[str]) -> Match | None:
        missing = codes < 0
        counts = np.bincount(codes[~missing], minlength=len(words))
        if np.count_nonzero(counts) == 1 and missing.any():  # a mark, or nothing
            return self._match_each(name, missing.astype(np.int8), ["", ""])
        complete = self.labels.unknown is None and not missing.any()
        if (
            complete
            and not np.isin(counts, self._support).any()
            and self._names.isdisjoint(map(str.casefold, words))
        ):
            return None
        starts = np.concatenate([[0], np.cumsum(~missing)])
        marks = sparse.csr_matrix(
            (np.ones(starts[-1], np.int32), codes[~missing], starts), (len(codes), len(words))
        )
        return self._match(name, marks, words, missing)

    def match_labels(self, name: str, own: Labels) -> Match | None:
        """For a column that was itself read as labels, and gave these."""
        missing = np.zeros(len(own), bool) if own.unknown is None else own.unknown.getnnz(axis=1) > 0
        marks = sparse.diags(~missing, dtype=np.int32) @ own.positives if missing.any() else own.positives
        return self._match(name, marks, own.space.names, missing)

    def _match(
        self, name: str, marks: sparse.csr_matrix, words: Sequence[str], missing: np.ndarray
    ) -> Match | None:
        """`marks` gives each row's `words`. Half must each equal a label, or name one of the row's."""
        positives, unknown, names = self.labels.positives, self.labels.unknown, self.labels.space.names
        counts = np.bincount(marks.indices, minlength=len(words))
        overlap = (marks.T @ positives).tocoo()
        if not overlap.nnz:
            return None
        word, label, shared = overlap.row, overlap.col, overlap.data
        hidden = 0 if unknown is None else np.asarray((marks.T @ unknown).tocsr()[word, label]).ravel()
        implied = shared == counts[word] - hidden
        equal = implied & (shared == (self._support - missing.astype(np.int32) @ positives)[label])
        rows, matched, by_name = int((~missing).sum()), {}, False
        for place in np.flatnonzero(implied).tolist():
            own, other = folded(words[word[place]]), folded(names[label[place]])
            is_named = (own == other or (equal[place] and _is_named_after(name, other))) and any(
                map(str.isalpha, other)
            )
            if is_named or (equal[place] and shared[place] < rows):
                matched[word[place]], by_name = place, by_name or is_named
        if not matched or 2 * len(matched) < np.count_nonzero(counts):
            return None
        places = list(matched.values())
        minorities = np.minimum(shared[places], rows - shared[places]).tolist()
        minorities = minorities if len(places) > 2 else minorities[:1]  # two values say no more than one
        is_category = marks.nnz <= rows and len(words) > 1 and not _MARKS.issuperset(map(folded, words))
        is_rare = sum(minorities) < (_FEW_ROWS if is_category else min(_FEW_ROWS, rows * _FEW_SHARE))
        log_odds = 0 if is_rare else sum(_log_choose(rows, count) for count in minorities if count > 1)
        return Match(int(label[places[-1]]), log_odds, by_name)

    def confirmed(self, matches: Mapping[str, Match | None], columns: int) -> dict[str, int]:
        """The label of each match that names confirm, or that is beyond chance among so many `columns`.

        The others count too if they complete a set of copies.
        """
        found = {name: match for name, match in matches.items() if match}
        labels = self.labels.shape[1]
        needed = math.log(2 * max(columns, 1) * labels / CHANCE)
        sure = {name: match for name, match in found.items() if match.by_name or match.log_odds >= needed}
        is_set = sure and len({match.label for match in found.values()} - {_ALL_LABELS}) == labels
        return {name: match.label for name, match in (found if is_set else sure).items()}

    def reason(self, label: int) -> str:
        """Why a feature that copies this label is left out."""
        names = self.labels.space.names
        return LABEL_COUNT if label == _ALL_LABELS else f"repeats the label {names[label]!r}"


def _is_named_after(name: str, label: str) -> bool:
    return bool(re.search(rf"(?<![^\W_]){re.escape(label)}(?![^\W_])", folded(name)))


def _log_choose(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)


def named_like_quantity(name: str) -> bool:
    """Whether a column's name says that it measures something, as `year` and `doseMg` do."""
    return bool(_QUANTITY_NAME.search(re.sub("(?<=[a-z])(?=[A-Z])", " ", name)))


def is_running_number(name: str, values: np.ndarray, labels: Labels) -> bool:
    """Whether whole numbers never repeat, and leave hardly a gap or follow a file that is sorted by label.

    In any other file, rising numbers with gaps do no harm. `labels` may be those of the first rows only.
    """
    values = values[: len(labels)][~np.isnan(values[: len(labels)])]
    for part in values[:_HEAD_ROWS], values:
        if len(part) < ENOUGH_ROWS or (part % 1).any() or not np.diff(np.sort(part, kind="stable")).all():
            return False
    rising = np.count_nonzero(np.diff(values) > 0) / (len(values) - 1)
    span = _DENSE_RANGE * len(values) if len(values) >= 2 * ENOUGH_ROWS else len(values)
    return not named_like_quantity(name) and bool(
        np.ptp(values) < span or (max(rising, 1 - rising) >= _IN_ORDER and _is_sorted(labels))
    )


def _is_sorted(labels: Labels) -> bool:
    """Whether the rows that have some label lie together."""
    rows, shares = len(labels), labels.support / len(labels)
    shared = labels.positives[1:].multiply(labels.positives[:-1]).getnnz(axis=0)
    deviation = np.sqrt(rows) * shares * (1 - shares)
    return bool((shared - rows * shares**2 > np.maximum(_SORTED_DEVIATIONS * deviation, 2)).any())


def find_leaks(data: Dataset, keep: object = None) -> dict[int, str]:
    """The positions of the features that are leaks, each with its reason. `keep` names some to pass over."""
    X: Matrix = data.X["table"] if isinstance(data.X, Views) and "table" in data.X.named else data.X
    if not (isinstance(X, np.ndarray) or sparse.issparse(X)):
        return {}
    layout, copies = Layout.of(data.layout), LabelCopies(data.labels)
    categories = getattr(X, "categories", {})
    training = data.labels if data.parts is None else data.labels[data.parts == TRAIN]
    suspects = {
        _feature_name(data, place): place for place in _suspects(X, data.labels, bool(data.feature_names))
    }
    kept = {name for wanted in listed(keep) for name in Names(suspects, "").matching(wanted)}
    leaks, matches = {}, {}
    for name, place in suspects.items():
        if name in kept or name in layout.dates or (data.feature_names and name not in layout.features):
            continue
        values = np.asarray(to_dense(X[:, [place]])).ravel()
        if place not in categories and is_running_number(name, values, training):
            leaks[place] = RUNNING_NUMBER
        elif copies.may_repeat(len(np.unique(values[:_HEAD_ROWS]))):
            levels, codes = np.unique(values, return_inverse=True)
            words = [
                categories[place][int(level)] if place in categories and level >= 0 else f"{level:g}"
                for level in levels
            ]
            matches[name] = copies.match_values(
                name, np.where(np.isnan(values), -1, codes), words[: np.count_nonzero(levels == levels)]
            )
    confirmed = copies.confirmed(matches, X.shape[1])
    return leaks | {suspects[name]: copies.reason(label) for name, label in confirmed.items()}


def _suspects(X: Matrix, labels: Labels, are_named: bool) -> Iterable[int]:
    """Of sparse columns, only those that are nearly full, or filled just where a label is or is not."""
    if not sparse.issparse(X):
        return range(X.shape[1])
    weights = np.random.default_rng(0).integers(1, 2**31, X.shape[0])
    if labels.unknown is not None:
        weights[labels.unknown.getnnz(axis=1) > 0] = 0
    weights[np.searchsorted(X.indptr, np.flatnonzero(np.isnan(X.data)), "right") - 1] = 0
    filled = sparse.csr_matrix((X.data != 0, X.indices, X.indptr), X.shape)
    sums, label_sums = weights @ filled, weights @ labels.positives
    counts = np.bincount(X.indices, minlength=X.shape[1])
    equal = np.isin(sums, [label_sums, weights.sum() - label_sums]) & (counts > 1)
    if not are_named and equal.sum() < labels.shape[1]:
        # Only names or a full set confirm a rare copy, and among many labels there are thousands of them.
        equal &= 2 * counts >= min(_FEW_ROWS, X.shape[0] * _FEW_SHARE)
    return np.flatnonzero(equal | (counts >= X.shape[0] / 2)).tolist()


def _feature_name(data: Dataset, place: int) -> str:
    return data.feature_names[place] if data.feature_names else str(place + 1)


def without_leaks(data: Dataset, leaks: Mapping[int, str], where: object) -> Dataset:
    """The data set without the features that `find_leaks` gave, and with a layout that skips them too."""
    layout = Layout.of(data.layout)
    layout.left_out = {_feature_name(data, place): reason for place, reason in sorted(leaks.items())}
    if layout.width is None:
        layout.features = [name for name in layout.features if name not in layout.left_out]
        layout.categories = {
            name: words for name, words in layout.categories.items() if name not in layout.left_out
        }
    else:
        layout.dropped = sorted(leaks)
    if not (layout.text or layout.features or len(leaks) < (layout.width or 0)):
        raise no_features(where, layout.left_out)
    return replace(without_features(data, list(leaks)), layout=data.layout | vars(layout))


def without_features(data: Dataset, places: Sequence[int]) -> Dataset:
    """The data set without the columns of its table at these `places`."""
    X: Matrix = data.X["table"] if isinstance(data.X, Views) else data.X
    kept = np.delete(np.arange(X.shape[1]), places)
    old = getattr(X, "categories", {})
    categories = (
        {place: old[before] for place, before in enumerate(kept.tolist()) if before in old} if old else {}
    )
    X = X[:, kept] if sparse.issparse(X) else with_categories(np.asarray(X).take(kept, axis=1), categories)
    if isinstance(data.X, Views):
        X = Views({"text": data.X["text"], "table": X}) if len(kept) else data.X["text"]
    names = data.feature_names and [data.feature_names[place] for place in kept]
    return replace(data, X=X, feature_names=names or None)


def no_features(where: object, left_out: Mapping[str, str]) -> InputError:
    """The error for a file of which nothing is left to learn from."""
    reasons = "".join(f"; {name!r} {reason}" for name, reason in list(left_out.items())[:3])
    hint = (
        ". To use a column all the same, name it under `keep`, or under `image` for images"
        if left_out
        else ""
    )
    return InputError(f"{where}: no column is left to be a feature{reasons}{hint}")
