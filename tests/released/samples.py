"""Saves small models of synthetic data, with their outputs: `python tests/released/samples.py FOLDER`.

Run it once for each new format, into tests/released/vN. It uses only names that the manual shows.
"""

import csv
import sys
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np

import mlcbench
from mlcbench.data.loading import load_like
from mlcbench.registry import METHODS

ROWS, LABELS, SCORED_ROWS = 48, 3, 12
OPTIONS = {"text": {"text": "body"}, "mixed": {"text": "body"}}
LOGISTIC = "sklearn.linear_model:LogisticRegression"
FEW_TREES = {"n_estimators": 2, "max_depth": 2}
SMALL_AUTO = {"trees": 3, "rounds": 2, "landmarks": 8}

# kind of data, method, parameters. Each method also has a sample with its `quick` parameters alone.
SETTINGS = {
    **{
        f"{method}-{kind}": (kind, method, SMALL_AUTO if method == "auto" else {})
        for method in (
            "auto",
            "binary_relevance",
            "ml_knn",
            "lift",
            "joint_embedding",
            "ml_elm",
            "nn_ad",
            "clml",
        )
        for kind in ("sparse", "text", "mixed", "categories")
    },
    **{
        f"{name}-sparse": ("sparse", name, {})
        for name in ("classifier_chains", "rakel", "c2ae", "crbm", "dxml")
    },
    **{
        f"{name}-overlapping": ("overlapping", name, {})
        for name in ("bimodal_logistic", "unimodal_svm", "cca")
    },
    "unimodal_bayes-overlapping": ("overlapping", "unimodal_bayes", {"pca": None}),
    "unimodal_forest-overlapping": ("overlapping", "unimodal_forest", {"trees": 2}),
    "unimodal_logistic-overlapping": ("overlapping", "unimodal_logistic", {"scale": "standard"}),
    "bimodal_logistic-sign": ("views", "bimodal_logistic", {"coupling": "sign", "solver": "descent"}),
    "auto-numbers": ("dense", "auto", SMALL_AUTO),
    "auto-landmarks": ("dense", "auto", SMALL_AUTO),
    "auto-landmarks-text": ("text", "auto", SMALL_AUTO),
    "forest-sparse": ("sparse", "forest", {"trees": 3, "features": 0.5}),
    "pca-dense": ("categories", "llsf", {"pca": 0.9, "scale": "standard"}),
    "pca-sparse": ("sparse", "llsf", {"pca": 0.9, "scale": "unit"}),
    "pca-text": ("text", "binary_relevance", {"pca": 0.8}),
    "pca-mixed": ("mixed", "binary_relevance", {"pca": 0.8}),
    "mlsmote": ("dense", "binary_relevance", {"resample": {"method": "mlsmote", "k": 2}}),
    "ml_ros": ("sparse", "label_powerset", {"resample": "ml_ros"}),
    "lp_rus": ("dense", "prior", {"resample": "lp_rus"}),
    "clml-exact": ("dense", "clml", {"exact": True}),
    "joint_embedding-fixed": ("dense", "joint_embedding", {"mapping": "fixed"}),
    "joint_embedding-unmapped": ("dense", "joint_embedding", {"mapping": "none"}),
    "nn_ad_omega-frozen": ("dense", "nn_ad_omega", {"frozen": True, "validation_share": 0}),
    "dmlan-encoder": ("text", "dmlan", {"encoder": True, "two_way": False, "label_vectors": "words"}),
    "sgm-global": ("text", "sgm", {"global_embedding": True, "width": 8}),
    "chains-ordered": ("dense", "classifier_chains", {"order": [2, 0, 1], "base_params": {"C": 0.1}}),
    "base-relevance": ("text", "binary_relevance", {"base": "sklearn.svm:LinearSVC"}),
    "base-svc": ("dense", "binary_relevance", {"base": "sklearn.svm:SVC"}),
    "base-chains": ("dense", "classifier_chains", {"base": LOGISTIC, "base_params": {"C": 2}}),
    "base-powerset": ("dense", "label_powerset", {"base": "sklearn.naive_bayes:GaussianNB"}),
    "base-rakel": ("dense", "rakel", {"base": "sklearn.tree:DecisionTreeClassifier", "soft": True}),
    "base-correlated": ("dense", "rakel_correlated", {"base": LOGISTIC}),
    "base-boosting": (
        "dense",
        "label_powerset",
        {"base": "sklearn.ensemble:HistGradientBoostingClassifier", "base_params": {"max_iter": 1}},
    ),
    "plugin-trees": ("sparse", "sklearn.ensemble:ExtraTreesClassifier", FEW_TREES),
    "plugin-neighbours": ("dense", "sklearn.neighbors:KNeighborsClassifier", {}),
    "plugin-ridge": ("categories", "sklearn.linear_model:Ridge", {}),
    "plugin-perceptron": ("dense", "sklearn.neural_network:MLPClassifier", {"hidden_layer_sizes": [3]}),
    "own-network": ("dense", "own_methods:Network", {}),
    "own-pipeline": ("text", "own_methods:TextPipeline", {}),
    "own-centroids": ("dense", "own_methods:Centroids", {}),
    **{rule: ("dense", "binary_relevance", {}) for rule in ("threshold", "per_label", "top_k")},
}
DECISIONS = {
    "threshold": {"rule": "threshold", "value": 0.3},
    "per_label": {"rule": "threshold", "value": np.array([0.1, 0.5, 0.9])},
    "top_k": {"rule": "top_k", "k": 2},
}


def write_data(folder):
    """A small file, or two, for each kind of data."""
    rng = np.random.default_rng(0)
    one = np.eye(LABELS, dtype=int)[np.arange(ROWS) % LABELS]
    many = one | (rng.random((ROWS, LABELS)) < [0.4, 0.1, 0.05])

    def numbers(Y, prefix):
        values = np.repeat(Y, 2, axis=1) + 0.4 * rng.standard_normal((ROWS, 2 * LABELS))
        return {f"{prefix}{index}": column.round(2) for index, column in enumerate(values.T)}

    def write(name, columns, Y):
        columns = columns | {"tags": [";".join(np.array(list("abc"))[row > 0]) for row in Y]}
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])

    folder.mkdir(parents=True)
    words = [[f"topic{j}{'xy'[rng.integers(2)]}" for j in np.flatnonzero(row) for _ in "12"] for row in many]
    body = {"body": [" ".join([*row, f"filler{rng.integers(4)}"]) for row in words]}
    colours = {"colour": np.array(["red", "green", "blue"])[one.argmax(axis=1)]}
    gaps = {"size": ["" if row % 7 == 3 else row % 5 + 0.5 for row in range(ROWS)]}
    write("dense", numbers(many, "x"), many)
    write("categories", numbers(many, "x") | colours | gaps, many)
    write("text", body, many)
    write("mixed", body | colours | gaps, many)
    for kind, Y in ("views", one), ("overlapping", many):
        for view in "text", "image":
            write(f"{kind}.{view}", numbers(Y, view), Y)
    lines = [
        ",".join(map(str, own)) + "".join(f" {column}:1.5" for column in [*(own + 1), rng.integers(4, 20)])
        for own in map(np.flatnonzero, many)
    ]
    (folder / "sparse.svm").write_text("\n".join(lines) + "\n")


def files_of(folder, kind):
    if kind in ("views", "overlapping"):
        return {view: str(folder / f"{kind}.{view}.csv") for view in ("text", "image")}
    return folder / ("sparse.svm" if kind == "sparse" else f"{kind}.csv")


def load_data(folder, kind):
    files = files_of(folder, kind)
    if isinstance(files, dict):
        return mlcbench.load(views=files, labels="tags")
    return mlcbench.load(files, **({} if kind == "sparse" else {"labels": "tags"} | OPTIONS.get(kind, {})))


def outputs(model, folder, kind):
    """The scores, and beside them the decisions, of the first rows. Two views stand side by side."""
    X = load_like(files_of(folder, kind), model.layout).X[:SCORED_ROWS]
    parts = model.decision_function(X), model.predict(X)
    return np.hstack(
        [np.hstack([p[view] for view in sorted(p)]) if isinstance(p, dict) else p for p in parts]
    )


def every_method():
    kinds = {name: mlcbench.make_method(name).takes[0] for name in METHODS}
    return {name: (kind, name, {}) for name, kind in kinds.items()}


def fitted(folder, name, kind, method, params):
    data, method = load_data(folder, kind), mlcbench.make_method(method)
    method.set_params(**method.quick | params)
    # auto takes landmarks only from thousands of rows, which would make a large sample.
    with patch("mlcbench.methods.auto.stack.EXACT_ROWS", 0) if "landmarks" in name else nullcontext():
        method.fit(data.X, data.Y, label_texts=["topic0x", "topic1x", "topic2x"])
    return mlcbench.Model(method, data.label_names, data.layout, DECISIONS.get(name, {"rule": "own"}))


def write_samples(folder, settings):
    """Refuses a folder that exists: released samples are never made again."""
    folder.mkdir()
    write_data(folder / "data")
    expected = {}
    for name, (kind, method, params) in settings.items():
        model = fitted(folder / "data", name, kind, method, params)
        mlcbench.save_model(model, folder / "samples" / name)
        expected[f"{name}.{kind}"] = outputs(model, folder / "data", kind)
    (folder / "README.md").write_text(
        f"Models written by mlcbench {mlcbench.__version__} from the synthetic data in `data/`.\n"
        "`expected.npz` holds their outputs for its first rows. Never regenerate them.\n"
    )
    np.savez_compressed(folder / "expected.npz", **expected)


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent / "code"))
    write_samples(Path(sys.argv[1]), every_method() | SETTINGS)
