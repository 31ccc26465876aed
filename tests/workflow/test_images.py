import os
import shutil
import zipfile

import pyarrow.csv
from PIL import Image

from mlcbench.data.store import RowFile
from mlcbench.stages.export import export
from mlcbench.study.archive import archive
from mlcbench.study.plan import make_plan
from mlcbench.study.settings import read_study
from tests.data.test_images import noise
from tests.workflow.workspace import Workspace


def test_a_study_follows_the_content_of_its_images_and_not_their_place(tmp_path, monkeypatch):
    space, study = Workspace(tmp_path), tmp_path / "study.yaml"
    monkeypatch.chdir(tmp_path)
    os.makedirs("old/photos")
    for row in range(20):
        noise(min(row, 18)).save(f"old/photos/{row}.bmp")  # the last two are copies
    rows = "".join(f"{row}.bmp,{['a;b', 'b', 'c'][row % 3]}\n" for row in range(20))
    (tmp_path / "old/tags.csv").write_text(f"file,tags\n{rows}")

    def is_done():
        plan = make_plan(read_study([study]), study)
        return bool(plan.jobs[plan.figures].receipt)

    def run():
        """The stored images, and when the scores were written."""
        assert not is_done()
        space.run()
        assert is_done()
        [features] = tmp_path.glob("results/s/work/preprocess/d.read.*/features.parquet")
        [scores] = tmp_path.glob(f"results/s/work/train/d.prior.{'?' * 16}/scores-r0f0.parquet")
        return RowFile(features).read()["X"], scores.stat().st_mtime_ns

    def name(path, image):
        space.study(
            datasets=[{"name": "d", "path": path, "image": image, "labels": "tags"}],
            methods=["prior"],
            decision={"rule": "own"},
        )

    name("old/tags.csv", "photos/")
    _, written = run()

    shutil.copytree("old", "new")
    os.rename("new/photos", "new/pictures")
    name("new/tags.csv", "pictures/")
    images, rewritten = run()
    assert rewritten == written
    assert images.files[images.digests[0]] == str(tmp_path / "new/pictures/0.bmp")

    archive(study, tmp_path / "all.zip")
    assert (
        sum(member.startswith("study/new/pictures/") for member in zipfile.ZipFile("all.zip").namelist())
        == 20
    )
    export(study, tmp_path / "folds", "csv")
    first = pyarrow.csv.read_csv("folds/d/r0f0/test_features.csv").to_pylist()[0]
    exported, original = (
        Image.open(f"folds/d/r0f0/{first['image']}"),
        Image.open(f"new/pictures/{first['id']}"),
    )
    assert exported.tobytes() == original.tobytes()

    before = os.stat(edited := "new/pictures/18.bmp")
    noise(99).save(edited)  # one of the copies, with its old size and time
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not any(job.receipt for job in make_plan(read_study([study]), study).jobs.values())
