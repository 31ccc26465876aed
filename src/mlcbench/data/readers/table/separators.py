"""Finding the marks that part the labels within a column's cells."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlcbench.data.readers.layout import folded
from mlcbench.data.readers.table.cells import TEXT
from mlcbench.data.readers.table.items import SAMPLE_WORDS, SCALAR, Items
from mlcbench.data.readers.table.numerals import matches
from mlcbench.errors import InputError

_SAMPLE_ALONE = 100
_LONGEST_ALONE = 40  # characters
_MANY_JOINS = 0.2  # of all names
_COMMAS = ",，、"  # the last to be taken for a separator, as names hold them too
SEPARATORS = "\n|;；" + _COMMAS


class UnclearSeparator(InputError):
    """The cells could be split into labels in two ways. `likeliest` is the better guess."""

    likeliest: str
    is_likely: bool  # whether that guess is far better than the other


def split_at_found_marks(items: Items, is_listed: bool) -> Items:
    """Split at the separators that the cells show. With `is_listed`, the items come from parsed lists."""
    items = items if is_listed else _separated(items)
    # However they were found, many names that are joins of other names show one more separator.
    marks = [mark for mark in _likely_marks(items) if mark not in "-_."]
    marks += [" "] if is_listed and np.diff(items.rows).all() else []  # as in [bug billing]
    return _split_if_known(items, marks, (*items.separators, "\n")[0], _MANY_JOINS)


def _separated(items: Items) -> Items:
    """The first usual separator that occurs splits. Any other does if that reveals labels known elsewhere."""

    def all_match(pattern: str) -> bool:
        whole = rf"^(\?|{pattern})$"
        return bool(matches(items.words[:SAMPLE_WORDS], whole).all() and matches(items.words, whole).all())

    if all_match("(<[^<>]+>)+") and matches(items.words, "><").any():
        return replace(items, words=pc.utf8_trim(items.words, "<>")).split("><")
    if all_match(rf"((\S+[=:])?{SCALAR}(\s+|$))+") and matches(items.words, r"\s").any():
        return items.expanded(pc.utf8_split_whitespace(items.words))
    if all_match("[01]+|[NY]+|[FT]+") and matches(items.words, "...").any():  # a row of flags
        words = items.words.to_pylist()
        width = max(map(len, words))  # a spreadsheet drops the leading zeros
        flags = [list(word.zfill(width) if word.isdigit() else word) for word in words]
        return items.expanded(pa.array(flags, pa.large_list(TEXT)))
    characters = "".join(items.words.to_pylist())
    present = [mark for mark in SEPARATORS if mark in characters]
    present.sort(key=lambda mark: 0 if mark in _COMMAS else -characters.count(mark))
    if present:
        # A sign that always follows the separator, and starts no cell, is part of it.
        after = set(re.findall(f"{re.escape(present[0])}(.?)", characters[: 100 * SAMPLE_WORDS]))
        sign = after.pop() if len(after) == 1 else ""
        sign = sign if re.match(r"[^\w\s]", sign) and not pc.starts_with(items.words, sign).true_count else ""
        items = _rejoined(items.split(present[0] + sign), present[0])
        for mark in present[1:]:
            items = _split_if_known(items, [mark], present[0])
        return items
    return _split_if_known(items, [*_likely_marks(items), " "], None)


def _likely_marks(items: Items) -> list[str]:
    """What stands between two words that also occur alone, such as `<br>`; then the commonest signs."""
    words = items.words[:SAMPLE_WORDS].to_pylist()
    alone = sorted((word for word in words if 0 < len(word) <= _LONGEST_ALONE), key=len)[:_SAMPLE_ALONE]
    between = Counter(
        middle
        for word in words[:_SAMPLE_ALONE]
        for first in filter(word.startswith, alone)
        for last in filter(word.endswith, alone)
        if re.fullmatch(r"(?=.*[^\w ]).{1,6}", middle := word[len(first) : -len(last)])
    )
    signs = r"(?<=[\w>)+#]) ?(?:[^\w\s()<>\[\]'\"?]+| and ) ?(?=[\w<])|\t"
    marks = Counter(re.findall(signs, "\n".join(words)))
    return [mark for mark, _ in (*between.most_common(1), *marks.most_common(5))]


def _split_if_known(items: Items, marks: list[str], primary: str | None, least_share: float = 0) -> Items:
    """Split at the mark whose parts are labels elsewhere, or stop if only some are.

    `primary` is the mark that has split already. With `least_share`, so many words must be joins of others.
    """
    options = []
    for mark in marks:
        if pc.match_substring(items.words, mark).true_count <= least_share * len(items.words):
            continue
        lists = [
            [folded(part) for part in word.split(mark) if part.strip()] for word in items.words.to_pylist()
        ]
        joined = {code: parts for code, parts in enumerate(lists) if len(parts) > 1}
        alone = {parts[0] for parts in lists if len(parts) == 1}
        whole = [code for code, parts in joined.items() if alone.issuperset(parts)]
        if least_share and len(whole) < max(2, least_share * len(lists)):
            continue
        partly = [
            code for code, parts in joined.items() if not alone.isdisjoint(parts) and (primary or mark == " ")
        ]
        new = len({part for parts in joined.values() for part in parts} - alone)
        recurring = list(joined) if len(joined) > new + 1 and not primary and mark not in "-_.:" else []
        combines_freely = len(joined) > 2 * new and len(set(map(len, joined.values()))) > 2
        if suspects := whole or partly or recurring:
            is_clear = len(whole) == len(joined) or (recurring and (whole or combines_freely))
            options.append((not is_clear or mark in "-_.", new - len(joined), mark, suspects[0]))
    if not options:
        return items
    is_unclear, _, mark, suspect = min(options)
    if not is_unclear:
        return items.split(mark)
    cause = f"may be split at {mark!r} or not; set `separator` to {mark!r} or {primary or ';'!r}"
    error = UnclearSeparator(items.error(suspect, cause))
    error.likeliest, error.is_likely = primary or mark, not least_share and (bool(primary) or mark == " ")
    raise error


def _rejoined(items: Items, mark: str) -> Items:
    """Mend names that hold the separator, as in `Bugs, crashes or freezes`: their parts go together."""
    if mark not in _COMMAS or not matches(items.words, r"[\s(]").any():
        return items
    codes, counts = items.codes, np.bincount(items.codes, minlength=len(items.words))
    follower, inner = np.full(len(counts), -1), np.flatnonzero(items.rows[1:] == items.rows[:-1])
    follower[codes[inner]] = codes[inner + 1]
    together = np.bincount(codes[inner], follower[codes[inner]] == codes[inner + 1], len(counts))
    is_tied = (together == counts) & (counts[follower] == counts) & (follower >= 0)
    words, absorbed = items.words.to_pylist(), set()
    for head in np.flatnonzero(is_tied).tolist():  # codes count up in the order of first appearance
        last = head
        while is_tied[last] and head not in absorbed:
            name, last = words[head], follower[last]
            if name.count("(") <= name.count(")") and not (name[0].isupper() and words[last][0].islower()):
                if counts[head] > 2 and " " in name + words[last] and len(words) < 100:
                    cause = f"has {name!r} and {words[last]!r}, which always go together and may be one name"
                    raise items.error(head, f"{cause}; set `separator` to {mark!r} if they are two")
                break
            words[head], words[last] = f"{name}{mark} {words[last]}", ""
            absorbed.add(last)
    return replace(items, words=pa.array(words, TEXT)).without("^$")
