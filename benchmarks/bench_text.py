"""TF-IDF beside scikit-learn's, on long and short texts and on few of them."""

from collections.abc import Iterator
from functools import partial

from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.harness import Comparison, cpu_seconds, mirrored
from mlcbench.data.loading import load
from mlcbench.preprocess.tfidf import Tfidf


def run() -> Iterator[Comparison]:
    for path in ("reuters21578", "goemotions", "aapd"):
        mirrored(f"text/{path}")
    for name, rows in (("reuters", None), ("goemotions", None), ("aapd_small", None), ("aapd_small", 100)):
        texts = load(name).X[:rows]
        rivals = Tfidf(min_texts=2), TfidfVectorizer(sublinear_tf=True, min_df=2)
        for verb in ("fit_transform", "transform"):
            ours, peer = (cpu_seconds(partial(getattr(rival, verb), texts), 5) for rival in rivals)
            yield Comparison(f"TF-IDF {verb}, {len(texts):,} texts of {name}", ours, peer, "scikit-learn", 2)
