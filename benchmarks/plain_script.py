"""Five-fold binary relevance as a researcher would script it.

    python plain_script.py SOLVER FILE:LABELS ...

It prints each file's mean metrics as JSON. Scaling and regularisation are those of `binary_relevance`.
"""

import json
import sys
import warnings

import arff
import numpy as np
import scipy.io
from iterstrat.ml_stratifiers import MultilabelStratifiedKFold
from scipy import sparse
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import Normalizer, StandardScaler


def read(path, labels):
    if path.endswith(".mat"):
        file = scipy.io.loadmat(path)
        X = np.vstack([file["train_data"], file["test_data"]])
        return X, np.hstack([file["train_target"], file["test_target"]]).T.astype(int)
    with open(path) as stream:
        is_sparse = "\n{" in stream.read()
        stream.seek(0)
        file = arff.load(stream, encode_nominal=True, return_type=arff.COO if is_sparse else arff.DENSE)
    if is_sparse:
        values, rows, columns = file["data"]
        table = sparse.csr_matrix((values, (rows, columns)), dtype=float).toarray()
    else:
        table = np.array(file["data"], dtype=float)
    if file["attributes"][0][0] == "protein":  # genbase: an identifier, then {YES, NO}
        return 1 - table[:, 1:-labels], table[:, -labels:].astype(int)
    return table[:, :-labels], table[:, -labels:].astype(int)


def evaluate(Y, scores):
    chosen, labelled = scores >= 0.5, Y.any(axis=1)
    ranked, both = (Y[labelled], scores[labelled]), Y.any(axis=0) & ~Y.all(axis=0)
    hits = np.take_along_axis(Y, np.argsort(-scores, axis=1)[:, :5], axis=1)
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(Y, chosen, average="samples")
    return {
        "average_precision": metrics.label_ranking_average_precision_score(*ranked),
        "ranking_loss": metrics.label_ranking_loss(*ranked),
        "coverage": metrics.coverage_error(*ranked) - 1,
        "one_error": 1 - hits[labelled, 0].mean(),
        "macro_auc": metrics.roc_auc_score(Y[:, both], scores[:, both]),
        "hamming_loss": metrics.hamming_loss(Y, chosen),
        "subset_accuracy": metrics.accuracy_score(Y, chosen),
        "jaccard": metrics.jaccard_score(Y, chosen, average="samples"),
        "example_precision": precision,
        "example_recall": recall,
        "example_f1": f1,
        "micro_f1": metrics.f1_score(Y, chosen, average="micro"),
        "macro_f1": metrics.f1_score(Y, chosen, average="macro"),
        **{f"p@{k}": hits[:, :k].mean() for k in (1, 3, 5)},
        **{f"ndcg@{k}": metrics.ndcg_score(Y, scores, k=k, ignore_ties=True) for k in (3, 5)},
    }


def cross_validate(X, Y, solver):
    mostly_zero = np.mean(X != 0) < 0.2
    X = sparse.csr_matrix(X) if mostly_zero else X
    folds = []
    for train, test in MultilabelStratifiedKFold(5, shuffle=True, random_state=0).split(Y, Y):
        scaler = (Normalizer() if mostly_zero else StandardScaler()).fit(X[train])
        model = OneVsRestClassifier(LogisticRegression(C=1, solver=solver), n_jobs=2)
        model.fit(scaler.transform(X[train]), Y[train])
        folds.append(evaluate(Y[test], model.predict_proba(scaler.transform(X[test]))))
    return {name: np.mean([fold[name] for fold in folds]) for name in folds[0]}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    files = [argument.rpartition(":") for argument in sys.argv[2:]]
    print(json.dumps([cross_validate(*read(path, int(labels)), sys.argv[1]) for path, _, labels in files]))
