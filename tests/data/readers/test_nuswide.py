import io
import subprocess
import sys
import zipfile

import numpy as np
import pyarrow.csv
import pyarrow.parquet
import pytest
import yaml

from mlcbench.data.catalogue import entries
from mlcbench.data.loading import load
from mlcbench.data.readers.nuswide import choose_documents
from mlcbench.data.readers.options import NuswideOptions
from mlcbench.errors import InputError
from mlcbench.preprocess.splits import make_folds

CONCEPTS = ["animal", "clouds", "flowers", "food", "person", "sky"]


def lines(matrix, gap):
    return "".join(gap.join(map(str, row)) + f"{gap}\r\n" for row in matrix.tolist())


@pytest.fixture
def generated(tmp_path, monkeypatch):
    """Synthetic files in the official layout. `sky` is the most frequent concept, but mostly untagged."""
    rng, folder = np.random.default_rng(0), tmp_path / "mirror" / "nuswide"
    shown = rng.permutation(np.repeat(range(6), [22, 22, 22, 22, 25, 40]))
    truth = np.eye(6, dtype=int)[shown]
    truth[0], truth[1], truth[2, shown[2] - 1] = 1, 0, -1130179
    tags = (rng.random((len(shown), 1000)) < 0.003).astype(int)
    tags[np.arange(len(shown)), shown] = 1
    tags[np.flatnonzero(shown == 5)[10:]] = 0
    words = rng.poisson(1 + 3 * (np.arange(500) % 6 == shown[:, None]))
    folder.mkdir(parents=True)
    with (
        zipfile.ZipFile(folder / "NUS-WIDE.zip", "w") as a,
        zipfile.ZipFile(folder / "NUS_WID_Tags.zip", "w") as b,
    ):
        for part, rows in (("Train", slice(90)), ("Test", slice(90, None))):
            for column, name in reversed(list(enumerate(CONCEPTS))):
                a.writestr(
                    f"Groundtruth/TrainTestLabels/Labels_{name}_{part}.txt",
                    lines(truth[rows, column, None], ""),
                )
            b.writestr(f"{part}_Tags1k.dat", lines(tags[rows], "\t"))
            (folder / f"BoW_{part}_int.dat").write_text(lines(words[rows], " "))
    monkeypatch.setenv("MLCBENCH_DATA", str(folder.parent))
    return folder, shown, tags, words


def test_tagged_single_concept_documents_keep_their_own_features(generated):
    _, shown, tags, words = generated
    data = load("nuswide")
    assert data.label_names == ["food", "flowers", "clouds", "animal", "person"]
    rows = [row for row in range(2, len(shown)) if shown[row] != 5]
    assert [data.label_names[column] for column in data.Y.argmax(axis=1)] == [
        CONCEPTS[c] for c in shown[rows]
    ]
    assert np.array_equal(data.X["text"].toarray(), tags[rows])
    assert data.X["image"] == pytest.approx(words[rows] / words[rows].sum(axis=1, keepdims=True))
    assert load("nuswide", pool=7).Y.sum(axis=0).tolist() == [7] * 5


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda rows: rows[:-1], r"BoW_Test_int.dat: 62 rows, but the ground truth has 63"),
        (lambda rows: [row[2:] for row in rows], r"BoW_Test_int.dat, line \d+: expected 500 whole numbers"),
    ],
)
def test_a_damaged_feature_file_is_named(generated, damage, message):
    path = generated[0] / "BoW_Test_int.dat"
    path.write_text("\n".join(damage(path.read_text().splitlines())))
    with pytest.raises(InputError, match=message):
        load("nuswide")


def test_the_papers_draw_on_the_real_ground_truth(real_data):
    tables = []
    for part in ("train", "test"):
        with zipfile.ZipFile(real_data / f"bimodal/nuswide_labels/labels_{part}.zip") as archive:
            tables.append(pyarrow.csv.read_csv(io.BytesIO(archive.read(f"labels_{part}.csv"))))
    names = tables[0].column_names[1:]
    truth = np.vstack([np.array([table[name].to_numpy() == 1 for name in names]).T for table in tables])
    assert (truth.shape, truth.any(axis=1).sum(), truth[:, names.index("sky")].sum()) == (
        (269_648, 81),
        209_347,
        74_190,
    )

    # The tag files are not at hand, so every document counts as tagged.
    rows, columns = choose_documents(
        truth, np.ones(len(truth), bool), names, NuswideOptions().concepts, 5, 3200
    )
    assert [names[column] for column in columns] == [*NuswideOptions().concepts, "person"]
    Y = truth[rows][:, columns].astype(np.int8)
    draws = make_folds(Y, entries()["nuswide"].split, 0)
    assert len({tuple(draw.test) for draw in draws}) == 10
    for draw in draws:
        assert (Y[draw.train].sum(axis=0).tolist(), Y[draw.test].sum(axis=0).tolist()) == (
            [250] * 5,
            [70] * 5,
        )
        drawn = np.union1d(rows[draw.train], rows[draw.test])
        assert len(drawn) == 1600 and (truth[drawn].sum(axis=1) == 1).all()


def test_the_whole_path_from_the_official_layout_to_the_report(generated, tmp_path):
    study = {
        "study": "nus",
        "claims": ["bimodal"],
        "preset": "authors",
        "datasets": [
            {
                "name": "nuswide",
                "optional": True,
                "split": {"kind": "per_class", "train": 14, "test": 6, "repeats": 2},
                "variants": {"classes": [["clouds", "animal"]]},
            }
        ],
        "methods": ["bimodal_logistic"],
    }
    (tmp_path / "nus.yaml").write_text(yaml.safe_dump(study))
    command = [sys.executable, "-m", "mlcbench", "run", "nus.yaml", "--cores", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    results = tmp_path / "results" / "nus"
    metrics = pyarrow.parquet.read_table(results / "metrics.parquet").to_pylist()
    maps = [row["value"] for row in metrics if row["metric"] == "map"]
    assert len(maps) == 2 and min(maps) > 0.9
    assert "| nuswide | clouds, animal | 28 | 12 |" in (results / "tables/bimodal_data.md").read_text()
    assert "clouds – animal" in (results / "tables/bimodal_pca_nuswide_pairs.md").read_text()
    assert (results / "figures/bimodal_curves_nuswide_pairs.png").is_file()
    claims = pyarrow.parquet.read_table(results / "claims.parquet").to_pylist()
    assert {row["verdict"] for row in claims if row["claim"] == "pca_keeps_85"} == {"holds"}
