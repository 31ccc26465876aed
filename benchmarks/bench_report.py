"""The report, against a script of pandas, scikit-posthocs and seaborn."""

import multiprocessing
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import Comparison, Unavailable, cpu_seconds
from mlcbench.report.results import Results

# Data sets, methods and labels.
SIZES = ((1, 8, 14), (7, 9, 100), (12, 20, 4000))
PEER = "pandas, scikit-posthocs and seaborn"


def run() -> Iterator[Comparison]:
    if not find_spec("scikit_posthocs"):
        raise Unavailable("pip install scikit-posthocs")
    for size in SIZES:
        ours, peer = (in_fresh_processes(report, size) for report in (our_report, peer_report))
        what = "report with imports, {1} methods x {0} data sets x {2:,} labels".format(*size)
        note = "the script writes fewer tables, and its import of pandas is not counted"
        yield Comparison(what, ours, peer, PEER, target=2, note=note)


def in_fresh_processes(report: Callable[[Results, Path], None], size: tuple[int, int, int]) -> float:
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as fresh:
        return min(fresh.apply(timed, (report, *size)) for _ in range(2))


def timed(report: Callable[[Results, Path], None], datasets: int, methods: int, labels: int) -> float:
    from benchmarks.synthetic_results import random_cells, results_of

    cells = random_cells([f"set_{n}" for n in range(datasets)], [f"method_{n}" for n in range(methods)])
    results = results_of(cells, labels)
    with TemporaryDirectory() as folder:
        return cpu_seconds(lambda: report(results, Path(folder)), repeats=1)


def peer_tests(table: np.ndarray) -> None:
    from scikit_posthocs import posthoc_nemenyi_friedman, posthoc_wilcoxon
    from scipy.stats import friedmanchisquare

    friedmanchisquare(*table.T)
    posthoc_nemenyi_friedman(table)
    posthoc_wilcoxon(list(table.T), p_adjust="holm")


def our_report(results: Results, folder: Path) -> None:
    from mlcbench.report.build import build_report

    build_report(results, folder)


def peer_report(results: Results, folder: Path) -> None:
    """The score and label tables in the same formats, the same tests, and the same three figures."""
    import matplotlib.pyplot as plt
    import scikit_posthocs
    import seaborn
    from scipy.stats import friedmanchisquare

    page = []

    def save_table(name: str, frame, shown: int = 300) -> None:  # type: ignore[no-untyped-def]
        frame.to_csv(folder / f"{name}.csv")
        frame.head(shown).to_markdown(folder / f"{name}.md")
        frame.head(shown).to_latex(folder / f"{name}.tex", escape=True)
        page.append(frame.head(shown).to_html())

    def save_figure(name: str) -> None:
        for suffix in ("svg", "png"):
            plt.savefig(folder / f"{name}.{suffix}", dpi=130, bbox_inches="tight")
        page.append((folder / f"{name}.svg").read_text())
        plt.close()

    metrics, runs, labels = (table.to_pandas() for table in (results.metrics, results.runs, results.labels))
    labels = labels.assign(
        precision=labels.correct / labels.predicted, recall=labels.correct / labels.support
    )
    for name, rows in metrics.groupby("dataset"):
        save_table(f"scores_{name}", rows.pivot_table("value", "method", "metric", ["mean", "std"]))
    for name, rows in labels.groupby("dataset"):
        save_table(f"labels_{name}", rows.pivot_table(["precision", "recall"], "label", "method"), 50)
    save_table("fit_seconds", runs.pivot_table("fit_seconds", "method", "dataset"))

    main = metrics[metrics.metric == "average_precision"]
    means = main.pivot_table("value", "dataset", "method")
    save_table("ranking", means.T)
    wrap = min(4, len(means))
    seaborn.catplot(main, x="value", y="method", col="dataset", col_wrap=wrap, sharex=False, height=2.3)
    save_figure("ranking")
    plt.scatter(runs.groupby("method").fit_seconds.mean(), means.mean())
    save_figure("time")
    if len(means) >= 5:
        for _, rows in metrics.groupby("metric"):
            friedmanchisquare(*rows.pivot_table("value", "dataset", "method").to_numpy().T)
        peer_tests(means.to_numpy())
        p = scikit_posthocs.posthoc_nemenyi_friedman(means)
        scikit_posthocs.critical_difference_diagram(means.rank(axis=1, ascending=False).mean(), p)
        save_figure("critical_difference")
    (folder / "report.html").write_text("\n".join(page))
