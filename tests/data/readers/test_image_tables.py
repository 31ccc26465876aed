import io
import os
import tarfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from scipy.io import savemat

import mlcbench
from mlcbench.data.catalogue import dataset_entry
from mlcbench.data.download import fetch_entry
from mlcbench.data.features import kind_of
from mlcbench.data.loading import load_like, read
from mlcbench.data.proposal import propose_study
from mlcbench.errors import InputError
from tests.data.test_images import noise, saved

ROWS = range(12)
TAGS = [["sea;sky", "tree", "sky;tree"][row % 3] for row in ROWS]
CAPTIONS = ["" if row % 4 else f"a view of place {row} at noon" for row in ROWS]
FILES = [f"photos/{row:03}.png" for row in ROWS]


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    """The working folder is not the table's."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "set/photos").mkdir(parents=True)
    for row, file in enumerate(FILES):
        noise(row).save(tmp_path / "set" / file)


def table(name="set/tags.csv", **columns):
    pd.DataFrame(columns).to_csv(name, index=False)
    return name


def seeds(images):
    """Which of the generated pictures each row has."""
    known = {noise(seed).tobytes(): seed for seed in range(20)}
    return [known[images.open(row).tobytes()] for row in range(len(images))]


def proposed(path, **options):
    entry = yaml.safe_load(propose_study(path, **options))["datasets"][0]
    return {key: value for key, value in entry.items() if key != "name"}


@pytest.mark.parametrize(
    ("cells", "image"),
    [
        (FILES, "file"),
        ([file.replace("/", "\\") for file in FILES], "file"),
        ([f"{row:03}.png" for row in ROWS], "photos/"),
        ([f"{row:03}" for row in ROWS], "photos/"),
        (list(ROWS), "photos/"),
    ],
)
def test_init_finds_paths_and_names_in_a_folder(cells, image):
    entry = proposed(table(file=cells[::-1], tags=TAGS))
    assert entry == {"path": "set/tags.csv", "image": image, "labels": "tags"}
    for data in mlcbench.load(**entry), mlcbench.load("set", labels="tags"):
        assert (kind_of(data.X), seeds(data.X)) == ("images", [*ROWS][::-1])
        assert seeds(load_like(table("set/new.csv", file=cells[:2]), data.layout).X) == [0, 1]
        os.remove("set/new.csv")
    assert proposed("set") == entry


@pytest.mark.parametrize("form", ["bytes", "record", "record of paths"])
def test_parquet_holds_bytes_or_records(form):
    cells = [saved(noise(row)) for row in ROWS]
    if form != "bytes":
        kind = pa.struct({"bytes": pa.binary(), "path": pa.string()})
        contents = cells if form == "record" else [None] * 12
        cells = pa.array([{"bytes": it, "path": FILES[row]} for row, it in enumerate(contents)], kind)
    whole = pa.table({"picture": cells, "tags": [tags.split(";") for tags in TAGS]})
    pq.write_table(whole[:8], "set/train.parquet")
    pq.write_table(whole[8:], "set/test.parquet")
    data = mlcbench.load(**proposed("set/train.parquet"))
    assert (seeds(data.X), data.ids) == ([*ROWS], None if form == "bytes" else FILES)
    assert seeds(load_like("set/test.parquet", data.layout).X) == [8, 9, 10, 11]


def test_a_frame_holds_paths_bytes_or_pictures(tmp_path):
    paths = [f"set/{file}" for file in FILES]
    for cells in paths, [tmp_path / it for it in paths], [saved(noise(n)) for n in ROWS], [*map(noise, ROWS)]:
        frame = pd.DataFrame({"photo": pd.Series(cells, dtype=object), "tags": TAGS})
        assert seeds(mlcbench.load(frame, image="photo", labels="tags").X) == [*ROWS]


def test_accents_may_be_composed_otherwise_than_on_disk():
    noise(15).save("set/caf\u00e9.png")
    data = mlcbench.load(table(file=["cafe\u0301.png"], tags=["a;b"]), image="file", labels="tags")
    assert seeds(data.X) == [15]


def test_init_takes_no_numbers_for_images_that_only_lie_nearby():
    assert "image" not in proposed(table(rooms=[1, 2, 3] * 4, tags=TAGS))


def test_each_part_has_its_own_folder(tmp_path):
    (tmp_path / "other/photos").mkdir(parents=True)
    noise(15).save(tmp_path / "other" / FILES[0])
    test = table("other/tags.csv", file=FILES[:1], tags=TAGS[:1])
    for image in "file", "photos":
        data = mlcbench.load(table(file=FILES, tags=TAGS), test=test, image=image, labels="tags")
        assert seeds(data.X) == [*ROWS, 15]


def test_a_row_for_each_image_and_tag():
    files, tags = zip(*((FILES[row], tag) for row in ROWS for tag in TAGS[row].split(";")), strict=True)
    data = mlcbench.load(table(file=files, tag=tags), image="file", labels="tag")
    assert (seeds(data.X), data.ids, data.Y[0].tolist()) == ([*ROWS], FILES, [1, 1, 0])


def test_images_beside_text_and_numbers_or_as_a_view():
    path = table(file=FILES, caption=CAPTIONS, height=np.sqrt(ROWS), tags=TAGS)
    mixed = mlcbench.load(**proposed(path))
    assert (kind_of(mixed.X), list(mixed.X.named)) == ("mixed", ["image", "text", "table"])
    with pytest.raises(InputError, match="beside each image the model needs 'caption'"):
        load_like("set/photos", mixed.layout)

    for other in "text", "table":
        for options in {"views": ["image", other], "path": path}, {"views": {"image": path, other: path}}:
            roles = {"text": "caption"} if other == "text" else {"ignore": "caption"}
            data = mlcbench.load(image="file", labels="tags", **roles, **options)
            assert (kind_of(data.X), seeds(data.X["image"])) == ("views", [*ROWS])
            assert np.array_equal(data.X[other], mixed.X[other])
            assert list(load_like(path, data.layout).X.named) == ["image", other]
            assert list(load_like("set/photos", data.layout).X.named) == ["image"]


def test_two_tables_are_paired_by_the_images_names():
    views = {"a": table(file=FILES, tags=TAGS), "b": table("b.csv", file=FILES[::-1], words=CAPTIONS[::-1])}
    data = mlcbench.load(views=views, image="file", text="words", id="file", labels="tags")
    assert (seeds(data.X["a"]), data.X["b"]) == ([*ROWS], CAPTIONS)


def test_faults_are_named_with_their_lines(tmp_path):
    (tmp_path / "set" / FILES[2]).unlink()
    (tmp_path / "set" / FILES[9]).write_bytes(saved(noise(9))[:300])
    message = (
        r"(?s)3 of 12 .*line 4, photos/002.png: no such.*line 11, photos/009.png: it is damaged.*line 13"
    )
    with pytest.raises(InputError, match=message):
        mlcbench.load(table(file=[*FILES[:11], ""], tags=TAGS), image="file", labels="tags")
    with pytest.raises(InputError, match="did you mean 'photos/'"):
        mlcbench.load("set/tags.csv", image="fotos", labels="tags")


def test_names_that_could_mean_other_files_are_refused(tmp_path):
    path = table(first=ROWS, second=ROWS[::-1], tags=TAGS)
    with pytest.raises(InputError, match="both 'first' and 'second' could name the images"):
        mlcbench.load(path, image="photos", labels="tags")
    assert seeds(mlcbench.load(path, image="photos", id="second", labels="tags").X)[0] == 11
    noise(0).save(tmp_path / "set/photos/003.jpg")
    with pytest.raises(InputError, match=r"fits both 003\.jpg and 003\.png"):
        mlcbench.load(path, image="photos", id="first", labels="tags")


def test_a_folder_of_new_images_gives_a_row_for_each(tmp_path):
    layout = mlcbench.load(table(file=FILES, tags=TAGS), image="file", labels="tags").layout
    (tmp_path / "set/photos/._000.png").write_bytes(b"left by macOS")
    new = load_like("set", layout)
    assert (seeds(new.X), new.ids) == ([*ROWS], FILES)
    assert seeds(load_like(f"set/{FILES[3]}", layout).X) == [3]


def test_sun_from_generated_archives(tmp_path):
    def packed(name, members):
        with tarfile.open(tmp_path / "resources/sun" / name, "w:gz") as archive:
            for member, content in members.items():
                (info := tarfile.TarInfo(member)).size = len(content)
                archive.addfile(info, io.BytesIO(content))

    def matlab(**variables):
        savemat(stream := io.BytesIO(), variables)
        return stream.getvalue()

    (tmp_path / "resources/sun").mkdir(parents=True)
    names, votes = ["a/abbey/sun_x.jpg", "b/bar/sun_y.jpg"], np.array([[0, 1, 2], [3, 2, 0]]) / 3
    words = np.array(["sailing/ boating", "dry", "open area"], object)
    annotations = {
        "images": matlab(images=np.array(names, object)[:, None]),
        "attributes": matlab(attributes=words[:, None]),
        "attributeLabels_continuous": matlab(labels_cv=votes),
    }
    packed("SUNAttributeDB.tar.gz", {f"SUNAttributeDB/{name}.mat": it for name, it in annotations.items()})
    packed("SUNAttributeDB_Images.tar.gz", {f"images/{names[row]}": saved(noise(row)) for row in (1, 0)})
    entry = dataset_entry("sun")
    assert all(map(entry.is_at_hand, entry.files.values()))
    entry = entry.model_copy(update={"shape": entry.shape.model_copy(update={"rows": 2, "labels": 3})})
    data = read(entry.source(fetch_entry(entry, tmp_path / "fetched")))
    assert (seeds(data.X), data.Y.tolist(), data.label_names) == ([0, 1], [[0, 0, 1], [1, 1, 0]], [*words])


def test_a_supplied_table_of_features_replaces_the_images(tmp_path):
    (tmp_path / "resources").mkdir()
    savemat(
        "resources/msrc.mat", {"data": np.random.default_rng(0).random((30, 4)), "target": np.eye(30, 23)}
    )
    assert mlcbench.load("msrc").X.shape == (30, 4)


def test_msrc_comes_from_its_images(real_data):
    data = mlcbench.load("msrc")
    assert (len(data.X), data.X.open(0).size, round(data.Y.sum() / 591, 3)) == (591, (320, 213), 2.607)
    for prefix, name in ("4_", "aeroplane"), ("7_", "car"), ("13_", "book"), ("16_", "dog"):  # its themes
        rows = [row for row, file in enumerate(data.ids) if file.startswith(prefix)]
        assert data.Y[rows, data.label_names.index(name)].mean() > 0.9
