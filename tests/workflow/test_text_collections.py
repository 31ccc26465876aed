"""The paper's text study from a loopback server to the report, on generated files in the real formats."""

import bz2
import hashlib
import io
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import yaml

import mlcbench
from mlcbench.methods.label_attention.dmlan import DMLAN
from tests.workflow.workspace import ROOT, Workspace

ROWS, TRAINING = 160, 120
CODES = {
    "rcv1": ["C11", "C12", "C13", "C14", "C15", "C16"],
    "aapd": ["cs.AI", "cs.CL", "cs.CV", "cs.DB", "cs.IT", "stat.ML"],
    "eurlex": ["billing_policy", "delivery", "login", "damage", "returns", "software"],
}


def generated_files():
    data = mlcbench.load("synthetic_text", rows=ROWS)
    labels = {name: [" ".join(np.array(codes)[row == 1]) for row in data.Y] for name, codes in CODES.items()}
    rcv1 = [f"{number}\t{codes}\t{data.X[number]}" for number, codes in enumerate(labels["rcv1"])]
    eurlex = [f"{codes}\t{text}" for codes, text in zip(labels["eurlex"], data.X, strict=True)]
    topics = zip(CODES["rcv1"], data.label_names, strict=True)
    lines = {
        "rcv1.topics.hier.orig": [
            f"parent: CCAT  child: {a}  child-description: {b.upper()}" for a, b in topics
        ]
    }
    for part, rows in {"train": slice(TRAINING), "test": slice(TRAINING, None)}.items():
        lines[f"rcv1_topics_{part}.txt.bz2"], lines[f"eurlex_raw_texts_{part}.txt.bz2"] = (
            rcv1[rows],
            eurlex[rows],
        )
    for part, rows in {
        "train": slice(100),
        "val": slice(100, TRAINING),
        "test": slice(TRAINING, None),
    }.items():
        lines[f"text_{part}"], lines[f"label_{part}"] = data.X[rows], labels["aapd"][rows]
    files = {name: "".join(f"{line}\n" for line in content).encode() for name, content in lines.items()}

    rng, packed = np.random.default_rng(0), io.BytesIO()
    words = sorted({word for text in data.X for word in text.split()})
    with zipfile.ZipFile(packed, "w") as archive:
        vectors = (" ".join([word, *map(str, rng.normal(0, 0.4, 20).round(4))]) for word in words)
        archive.writestr("glove.6B.300d.txt", "\n".join(vectors))
    files["glove.6B.zip"] = packed.getvalue()
    return {name: bz2.compress(raw) if name.endswith(".bz2") else raw for name, raw in files.items()}


@pytest.fixture
def served_catalogue(tmp_path):
    """The shipped entries of the three collections and GloVe, with loopback addresses and the small shape."""
    files = generated_files()
    (tmp_path / "served").mkdir()
    for name, content in files.items():
        (tmp_path / "served" / name).write_bytes(content)
    shipped = yaml.safe_load((ROOT / "config/catalogue/text.yaml").read_text("utf-8"))
    entries = {name: shipped[name] for name in (*CODES, "glove")}
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    ) as server:
        for entry in entries.values():
            entry["shape"] = {"rows": ROWS, "labels": 6}
            for record in (file.get("archive", file) for file in entry["files"].values()):
                name = record.get("name", "glove.6B.zip")
                record["urls"] = [f"http://127.0.0.1:{server.server_port}/{name}"]
                if "sha256" in record:
                    record["sha256"] = hashlib.sha256(files[name]).hexdigest()
        text = yaml.safe_dump(entries)
        assert text.count("://") == text.count("http://127.0.0.1:")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield text
        server.shutdown()


def test_the_three_collections_go_from_a_server_to_the_report(tmp_path, served_catalogue):
    workspace = Workspace(tmp_path / "checkout", checkout=True)
    (workspace.folder / "config/catalogue/text.yaml").write_text(served_catalogue)
    study = yaml.safe_load((ROOT / "config/studies/label_attention.yaml").read_text("utf-8"))
    study["datasets"] = study["datasets"][:3]
    study["datasets"][2]["split"]["train_rows"] = 90
    small = {key: value for key, value in DMLAN.quick.items() if key != "tokens"}
    words = {"name": "dmlan_label_words", "method": "dmlan", "datasets": ["rcv1"], "ranked": False}
    methods = [{"name": "dmlan", "params": small}, words | {"params": small | {"label_vectors": "words"}}]
    study |= {"study": "s", "device": "cpu", "methods": methods}
    (workspace.folder / "study.yaml").write_text(yaml.safe_dump(study))
    workspace.run(env={"no_proxy": "127.0.0.1"})

    runs = {
        run["dataset"]: (run["status"], run["train_rows"], run["test_rows"])
        for run in workspace.table("runs")
    }
    assert runs == {"rcv1": ("ok", 120, 40), "aapd": ("ok", 100, 40), "eurlex": ("ok", 90, 40)}
    assert min(row["value"] for row in workspace.table("metrics") if row["metric"] == "p@1") > 0.8
    judged = {row["claim"] for row in workspace.table("claims") if row["verdict"] != "not run"}
    assert judged == {"lvq_beats_label_words"}

    results = workspace.folder / "results" / "s"
    assert "pretrained: glove,20," in (vectors := (results / "tables/word_vectors.csv").read_text())
    assert "6 of 6" in vectors
    assert "attention_width,8,200" in (results / "tables/changed_settings.csv").read_text()
    assert "dmlan_label_words" in (results / "tables/dmlan_label_vectors.csv").read_text()
    assert "Test document" in (results / "figures/word_attention_eurlex.svg").read_text()
    assert "lost its word order" in (results / "report.html").read_text()
