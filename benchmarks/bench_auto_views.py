"""`auto` beside the other two-view methods, all at their defaults and ranked by their own rules."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.harness import Comparison, cpu_seconds
from mlcbench import load, make_method
from mlcbench.data.dataset import TEST

PEERS = ("bimodal_logistic", "unimodal_logistic", "unimodal_forest", "unimodal_svm", "unimodal_bayes", "cca")


def run() -> Iterator[Comparison]:
    for name in "digits_views", "wikipedia":
        data = load(name)
        is_test = np.arange(len(data.Y)) % 5 == 0 if data.parts is None else data.parts == TEST
        train, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
        seconds, quality = {}, {}
        for method in "auto", *PEERS:
            model = make_method(method)
            seconds[method] = cpu_seconds(partial(model.fit, data.X[train], data.Y[train]), repeats=1)
            quality[method] = model.score(data.X[test], data.Y[test])
        best = max(PEERS, key=quality.__getitem__)
        note = "MAP: " + ", ".join(f"{method} {value:.3f}" for method, value in quality.items())
        yield Comparison(f"auto on two views, {name}", seconds["auto"], seconds[best], best, note=note)
