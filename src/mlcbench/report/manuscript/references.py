"""The entries of config/references.bib that a study needs."""

import re
from collections.abc import Mapping

from mlcbench.paths import CONFIG
from mlcbench.report.output.tables import one_line
from mlcbench.report.summary import Summary

LIBRARY = CONFIG / "references.bib"
ENTRY = re.compile(r"((?:^% (?:method|credit): .*\n)*)(^@\w+\{(\w+),\n(?:  .*\n)+\}\n)", re.MULTILINE)


class References:
    """Gives `\\cite` commands, and remembers what they cited and what has no entry."""

    def __init__(self, summary: Summary) -> None:
        found = ENTRY.findall(LIBRARY.read_text("utf-8"))
        self.results, self.entries = summary.results, {key: entry for _, entry, key in found}
        self.uses = [(key, *use) for tags, _, key in found for use in re.findall(r"% (\w+): (.*)", tags)]
        self.cited: dict[str, None] = {}
        self.unchecked: dict[str, str] = {}

    def cite(self, *keys: str) -> str:
        """The command with a space before it; empty without keys."""
        self.cited |= dict.fromkeys(keys)
        return rf"~\cite{{{','.join(dict.fromkeys(keys))}}}" if keys else ""

    def of_method(self, name: str) -> str:
        """The sources of a study's method and of its resampler."""
        entry = self.results.methods[name]
        resampler = entry.params.get("resample")
        resampler = resampler.get("method") if isinstance(resampler, Mapping) else resampler
        keys, more = (
            [key for key, kind, value in self.uses if (kind, value) == ("method", wanted)]
            for wanted in (entry.method, resampler)
        )
        if not keys and entry.source and entry.basis != "outside":
            self.unchecked[name] = entry.source
        return self.cite(*keys, *more)

    def of_dataset(self, name: str) -> str:
        """By its credit, not its name: a user's own `yeast` need not be the catalogue's."""
        credit = self.results.datasets[name].credit
        keys = [key for key, kind, value in self.uses if kind == "credit" and value.lower() in credit.lower()]
        if not keys and credit:
            self.unchecked[name] = credit
        return self.cite(*keys)

    def as_bibtex(self) -> str:
        """The cited entries, after a comment for each source that is still to be entered."""
        notes = (
            one_line(f"% No checked entry for {name}: {source}").replace("@", " at ") + "\n"
            for name, source in self.unchecked.items()
        )
        return "\n".join([*notes, *(self.entries[key] for key in self.cited)])
