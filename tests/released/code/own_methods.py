"""Methods as a user writes them. Released samples name these classes, so keep their names and state."""

from dataclasses import dataclass

import mlcbench


@dataclass
class Shape:
    hidden: int


class Network:
    def fit(self, X, Y):
        from torch import nn

        self.shape = Shape(4)
        self.net = nn.Sequential(
            nn.Linear(X.shape[1], 4), nn.BatchNorm1d(4), nn.ReLU(), nn.Linear(4, Y.shape[1])
        )
        return self

    def decision_function(self, X):
        import torch

        return self.net.eval()(torch.tensor(X).float()).detach().numpy()


class TextPipeline:
    text_as = "raw"

    def fit(self, X, Y):
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.feature_selection import SelectKBest, chi2
        from sklearn.linear_model import LogisticRegression
        from sklearn.multiclass import OneVsRestClassifier
        from sklearn.pipeline import make_pipeline

        each = make_pipeline(SelectKBest(chi2, k=4), LogisticRegression())
        self.pipeline = make_pipeline(TfidfVectorizer(), OneVsRestClassifier(each)).fit(X, Y)
        return self

    def predict_proba(self, X):
        return self.pipeline.predict_proba(X)


@dataclass(kw_only=True, eq=False)
class Centroids(mlcbench.Method):
    smoothing: float = 1.0

    def learn(self, data):
        self.centres_ = data.X.T @ data.Y.astype(float) / (data.Y.sum(axis=0) + self.smoothing)
        self.cut = 0.0

    def scores(self, X):
        return X @ self.centres_
