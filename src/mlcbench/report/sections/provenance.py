"""What is needed to get these results again."""

from typing import Any

from mlcbench.report.blocks import Section, Table
from mlcbench.report.results import Results


def section(results: Results) -> Section:
    provenance = results.provenance
    versions = ", ".join(f"{package} {version}" for package, version in provenance["versions"].items())
    facts: list[list[Any]] = [
        ["Command", provenance["command"]],
        ["Seed", str(results.study["seed"])],
        ["Platform", provenance["platform"]],
        ["Versions", versions],
    ]
    checksums: list[list[Any]] = [
        [dataset, file, digest]
        for dataset, entry in results.datasets.items()
        for file, digest in (entry.get("checksums") or {}).items()
    ]
    return Section(
        "Provenance",
        [
            Table("provenance", "How this report was made.", ["What", "Value"], facts),
            Table(
                "checksums", "Checksums of the raw files", ["Data set", "File", "SHA-256"], checksums, True
            ),
        ],
    )
