import csv

import pyarrow as pa
import pytest

from benchmarks.synthetic_results import change, random_cells, results_of
from mlcbench.data.catalogue import dataset_entry
from mlcbench.evaluate.registry import METRICS
from mlcbench.registry import METHODS
from mlcbench.report.facts import SplitFacts
from mlcbench.report.sections.published import published_figures, section


def shown(dataset, method, labels, train_rows=80, **entry):
    results = results_of(random_cells([dataset], [method]), labels=2)
    runs = pa.Table.from_pylist([run | {"train_rows": train_rows} for run in results.runs.to_pylist()])
    change(results.datasets, dataset, profile={"labels": labels}, **entry)
    results = results_of(random_cells([dataset], [method]), labels=2, runs=runs, datasets=results.datasets)
    return {row[6] for table in section(results).blocks[:2] for row in table.rows}


@pytest.mark.parametrize("train_rows, expected", [(15449, {"same split"}), (11585, set())])
def test_eurlex_figures_need_the_full_training_part(train_rows, expected):
    assert shown("eurlex_full", "xml_cnn", 3956, train_rows, split=SplitFacts("given")) == expected


def test_another_split_is_only_indicative():
    assert shown("science", "llsf", 40) == {"same split"}
    assert shown("science", "llsf", 40, split=SplitFacts("random", test_share=0.2)) == {"indicative"}


def test_a_rebuilt_training_part_makes_figures_indicative():
    assert shown("aapd_rebuilt", "lsan", 54, nature="substitute") == {"indicative"}


def test_other_data_gets_no_published_figures():
    assert shown("science", "llsf", 12) == shown("aapd_small", "lsan", 54, nature="substitute") == set()


def test_every_figure_names_known_things_and_a_source():
    for figure in published_figures():
        assert figure["metric"] in METRICS and figure["method"] in {"", *METHODS} and figure["source"]
        shape = dataset_entry(figure["dataset"]).shape
        assert shape.labels in (None, int(figure["labels"]))


def test_every_figure_is_as_its_source_printed_it(real_data):
    if not (transcripts := real_data.with_name("reference")).is_dir():
        pytest.skip("needs the folder `reference` beside the real data sets")
    printed = set()
    for name, column in (("published.tsv", "value"), ("label-specific-published.tsv", "mean")):
        with (transcripts / name).open(encoding="utf-8") as stream:
            printed |= {
                (row["method"], row[column], row["source"]) for row in csv.DictReader(stream, delimiter="\t")
            }
    assert {(row["published_as"], row["value"], row["source"]) for row in published_figures()} <= printed
