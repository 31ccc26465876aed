"""AAPD: for each part a file of abstracts, and a file whose same line holds their arXiv codes."""

from pathlib import Path

from mlcbench.data.dataset import PARTS, Dataset
from mlcbench.data.readers.documents import Documents, collect, lines_of
from mlcbench.errors import InputError

# arXiv's names for its categories.
CATEGORIES = {
    "cmp-lg": "computation and language",
    "cond-mat.dis-nn": "disordered systems and neural networks",
    "cond-mat.stat-mech": "statistical mechanics",
    "cs.AI": "artificial intelligence",
    "cs.CC": "computational complexity",
    "cs.CE": "computational engineering, finance, and science",
    "cs.CG": "computational geometry",
    "cs.CL": "computation and language",
    "cs.CR": "cryptography and security",
    "cs.CV": "computer vision and pattern recognition",
    "cs.CY": "computers and society",
    "cs.DB": "databases",
    "cs.DC": "distributed, parallel, and cluster computing",
    "cs.DL": "digital libraries",
    "cs.DM": "discrete mathematics",
    "cs.DS": "data structures and algorithms",
    "cs.FL": "formal languages and automata theory",
    "cs.GT": "computer science and game theory",
    "cs.HC": "human-computer interaction",
    "cs.IR": "information retrieval",
    "cs.IT": "information theory",
    "cs.LG": "machine learning",
    "cs.LO": "logic in computer science",
    "cs.MA": "multiagent systems",
    "cs.MM": "multimedia",
    "cs.MS": "mathematical software",
    "cs.NA": "numerical analysis",
    "cs.NE": "neural and evolutionary computing",
    "cs.NI": "networking and internet architecture",
    "cs.PF": "performance",
    "cs.PL": "programming languages",
    "cs.RO": "robotics",
    "cs.SC": "symbolic computation",
    "cs.SE": "software engineering",
    "cs.SI": "social and information networks",
    "cs.SY": "systems and control",
    "math.CO": "combinatorics",
    "math.IT": "information theory",
    "math.LO": "logic",
    "math.NA": "numerical analysis",
    "math.NT": "number theory",
    "math.OC": "optimization and control",
    "math.PR": "probability",
    "math.ST": "statistics theory",
    "nlin.AO": "adaptation and self-organizing systems",
    "physics.data-an": "data analysis, statistics and probability",
    "physics.soc-ph": "physics and society",
    "q-bio.NC": "neurons and cognition",
    "q-bio.QM": "quantitative methods",
    "quant-ph": "quantum physics",
    "stat.AP": "statistics applications",
    "stat.ME": "statistics methodology",
    "stat.ML": "machine learning",
    "stat.TH": "statistics theory",
}


def read_aapd(files: dict[str, Path]) -> Dataset:
    """The labels of the roles `path`, `validation` and `test` are in `path_labels` and so on."""
    parts = {}
    for role in PARTS.keys() & files.keys():
        if (labelled := files.get(f"{role}_labels")) is None:
            raise InputError(f"{files[role]}: its labels are in a second file; use the catalogue's `aapd`")
        texts, labels = list(lines_of(files[role])), [line.split() for line in lines_of(labelled)]
        if len(texts) != len(labels):
            raise InputError(f"{files[role]} has {len(texts):,} lines, but {labelled} has {len(labels):,}")
        parts[role] = Documents(texts, labels)
    return collect(parts, meanings=CATEGORIES)
