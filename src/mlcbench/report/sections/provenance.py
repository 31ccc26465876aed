"""What is needed to get these results again."""

from mlcbench.report.blocks import Section, Table
from mlcbench.report.results import Results


def section(results: Results) -> Section:
    """The command, seed, versions and checksums."""
    made, seed = results.provenance, str(results.study.seed)
    versions = ", ".join(f"{package} {version}" for package, version in made.versions.items())
    facts = [["Command", made.command], ["Seed", seed], ["Platform", made.platform], ["Versions", versions]]
    checksums = [[name, *file] for name, data in results.datasets.items() for file in data.checksums.items()]
    tables = [
        Table("provenance", "How this report was made.", ["What", "Value"], facts),
        Table("checksums", "Checksums of the raw files", ["Data set", "File", "SHA-256"], checksums, True),
    ]
    return Section("Provenance", tables)
