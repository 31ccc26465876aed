"""TF-IDF beside scikit-learn's, on the library records of tib_sid."""

from collections.abc import Iterator
from functools import partial

from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.harness import Comparison, cpu_seconds, mirrored
from mlcbench.data.loading import load
from mlcbench.preprocess.tfidf import Tfidf


def run() -> Iterator[Comparison]:
    mirrored("text/tib_sid")
    texts = load("tib_sid").X
    rivals = Tfidf(min_texts=2), TfidfVectorizer(sublinear_tf=True, min_df=2)
    for verb in ("fit_transform", "transform"):
        ours, peer = (cpu_seconds(partial(getattr(rival, verb), texts), 1) for rival in rivals)
        yield Comparison(f"TF-IDF {verb}, {len(texts):,} texts of tib_sid", ours, peer, "scikit-learn", 2)
