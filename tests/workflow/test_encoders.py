import re
import shutil

import numpy as np
from PIL import Image

import mlcbench
from mlcbench.preprocess.encoders.pretrained import find
from tests.tiny_models import tiny_dinov2, word_table
from tests.workflow.workspace import Workspace

ROWS = 40
Y = np.random.default_rng(0).random((ROWS, 3)) < 0.5
WORDS = [f"w{row}" for row in range(ROWS)]


def write_table(folder, rows=ROWS):
    lines = ["file,caption,red,green,blue"]
    for row in range(rows):
        Image.new("RGB", (9 + row, 20), tuple((200 * Y[row]).tolist())).save(folder / f"{row}.png")
        lines.append(f"{row}.png,{WORDS[row]}," + ",".join(map(str, Y[row].astype(int))))
    (folder / "tags.csv").write_text("\n".join(lines))


def new_rows(space, study, form):
    (log,) = space.folder.glob(f"results/{study}/logs/preprocess/*.encode.{form}.*")
    return int(re.search(r"encoded (\d+) new", log.read_text())[1])


def test_rows_are_encoded_once_for_all_folds_methods_and_studies(tmp_path):
    space = Workspace(tmp_path / "first")
    write_table(space.folder, ROWS - 3)
    image = find(tiny_dinov2(space.folder / "dino"))
    text = find(word_table(space.folder / "words", WORDS, np.hstack([Y, ~Y])))
    data = {"path": "tags.csv", "image": "file", "text": "caption", "labels": ["red", "green", "blue"]}
    methods = [
        {"name": "both", "method": "binary_relevance", "encoders": {"text": "words"}},
        {"name": "reduced", "method": "binary_relevance", "pca": 0.99, "search": {"scale": ["auto", "none"]}},
    ]
    settings = {"datasets": [data], "encoders": {"image": "dino"}}
    space.study(**settings, methods=methods, save_models=True)
    assert "preprocess tags.encode.image" in space.pending()  # a dry run forms the groups of a cluster
    space.run()
    assert new_rows(space, "s", "image") == new_rows(space, "s", "text") == ROWS - 3
    assert {run["status"] for run in space.table("runs")} == {"ok"}
    scores = [row for row in space.table("metrics") if row["metric"] == "macro_auc"]
    assert min(row["value"] for row in scores if row["method"] == "both") > 0.95
    lists = [path.read_text() for path in space.folder.glob("results/s/work/used/*")]
    assert not any("stages/train.py" in used and "module:torch" in used for used in lists)
    report = (space.folder / "results/s/report.html").read_text()
    assert f"dino {image.revision}" in report and f"words {text.revision}" in report
    (saved,) = space.folder.glob("results/s/models/**/*both*")
    steps = mlcbench.load_model(saved).method.preparation_.steps_
    assert [steps[form][0].model for form in ("image", "text")] == [image.pinned, text.pinned]

    shutil.rmtree(space.folder / "results/s")
    write_table(space.folder)
    space.study(**settings, methods=["binary_relevance"], study="t")
    space.run()
    assert new_rows(space, "t", "image") == 3
    tiny_dinov2(space.folder / "dino", seed=1)
    assert {"preprocess tags.encode.image", "train tags.binary_relevance"} <= set(space.pending())


def test_a_model_that_cannot_be_had_stops_the_study_before_any_job(tmp_path):
    space = Workspace(tmp_path)
    space.study(methods=["forest"], encoders={"text": "./absent"})
    assert "cannot load the model './absent'" in space.run(status=1)
    assert not any(tmp_path.glob("results/s/work/preprocess/*"))
