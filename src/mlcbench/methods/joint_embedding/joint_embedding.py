"""Joint embedding with focal loss and implicit space mapping, reconstructed from the paper's prose."""

from dataclasses import dataclass
from math import ceil, sqrt
from typing import Annotated, ClassVar, Literal

import numpy as np
from scipy.special import expit

from mlcbench.methods.base import Artefacts
from mlcbench.methods.joint_embedding.feature_map import FeatureMap, Standardiser, smaller_gram
from mlcbench.methods.joint_embedding.focal import FocalLoss, greatest_curvature
from mlcbench.methods.own_threshold import ThresholdMethod
from mlcbench.methods.selection import ridge_penalty
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix
from mlcbench.parameters import Count, Positive, between, number

CODE_SHARE, MAX_DIMENSIONS = 0.8, 128
DECODER_STEPS, MAX_DECODER_STEP, MAX_HALVINGS = 5, 2, 20
LEAST_CURVATURE = 0.5
OBJECTIVE_TOLERANCE, GRADIENT_TOLERANCE = 1e-6, 1e-4  # where stages 1 and 2 stop
RANK_TOLERANCE, ILL_CONDITIONED = 1e-9, 1e-8  # shares of the largest eigenvalue


@dataclass(kw_only=True, eq=False)
class JointEmbedding(ThresholdMethod[Matrix]):
    """J = FL(QW + b) + (γ/2)(‖Q − XLH‖²/N + λH‖LH‖²) + (λW/2)‖W‖²,  subject to QᵀQ = N·I.

    Stage 1 minimises J by blocks. Prediction sees only A = XLH, so stage 2 refits the decoder to
    F = FL(AW + b) + (λW/2)‖W‖² through a ridge regression whose targets are shifted by x.
    The scores are σ(uᵀLHW + b). `mapping` "none" leaves out stage 2, and "fixed" keeps x at 0.
    """

    alpha: Annotated[float, between(0, 20)] = 2.0  # α, the focal loss's exponent
    beta: Annotated[float, number("a number in (0, 1)", lambda value: 0 < value < 1)] = 0.75  # β
    gamma: Positive = 1.0  # γ
    lambda_h: Positive | None = None  # λH; by default, the one with which X best predicts left-out labels
    lambda_w: Positive = 1e-3  # λW
    dimensions: Count | None = None  # K; by default 0.8 x the labels, at most 128 and the centred Y's rank
    mapping: Literal["implicit", "fixed", "none"] = "implicit"
    iterations: Count = 50  # the most in stage 1
    rounds: Count = 200  # the most in stage 2
    scale: str = "none"

    basis = "reconstructed"
    source = "Huang, Joint-embedding multi-label classification based on implicit space mapping"
    authors: ClassVar = {"lambda_h": 1e-3, "threshold": 0.5}
    search_space: ClassVar = {"lambda_h": [1e-4, 1e-3, 1e-2], "beta": [0.5, 0.75]}
    quick: ClassVar = {"iterations": 5, "rounds": 20}

    def learn(self, data: Training) -> None:
        self.centred_ = data.shared("continuous centred", lambda: Standardiser(data.X, "continuous"))
        X = data.shared("continuous X", lambda: self.centred_(data.X))
        gram = data.shared("continuous gram", lambda: smaller_gram(X))
        self.lambda_h_ = self.lambda_h or ridge_penalty(X.values, data, self.random_state) / len(data.Y)
        S = 2 * data.Y.astype(np.float32) - 1
        loss = FocalLoss(S, self.alpha, self.beta)
        # With c above the loss's curvature, and η below 1/c, no step of either stage can raise its objective.
        c = max(LEAST_CURVATURE, greatest_curvature(self.alpha)) * max(self.beta, 1 - self.beta)
        Q = leading_codes(data.Y, self.dimensions or min(ceil(CODE_SHARE * S.shape[1]), MAX_DIMENSIONS))
        eta = min(MAX_DECODER_STEP, 1 / (c + self.lambda_w))
        features = FeatureMap(X, gram, self.lambda_h_, Q)
        _, self.W_, self.b_ = self.embed(features, Q, S, loss, eta)
        self.H_ = features.product  # scores need only LH
        self.fine_: list[float] = []
        if self.mapping != "none":
            self.W_, self.b_ = self.map_space(features.codes.astype(np.float32), S, loss, c)
        if not np.isfinite(self.joint_ + self.fine_).all():
            raise FloatingPointError("the objective is no longer finite")
        self.learn_threshold(data)

    def embed(
        self, features: FeatureMap, Q: np.ndarray, S: np.ndarray, loss: FocalLoss, eta: float
    ) -> tuple[np.ndarray, ...]:
        """Stage 1: Q, W and b, and the matrices of `features`, by alternating steps. `joint_` records J."""
        N = len(Q)
        W, b, A = Q.T @ S / N, S.mean(axis=0), features.codes.astype(Q.dtype)

        def objective(focal: float) -> float:
            coupling = _squares(Q - A) / N + features.penalty * _squares(features.product)
            return focal + self.gamma / 2 * coupling + self.lambda_w / 2 * _squares(W)

        focal, G = loss(Q @ W + b)
        self.joint_ = [objective(focal)]
        for _ in range(self.iterations):
            for _ in range(DECODER_STEPS):
                W = W - eta * (Q.T @ G / N + self.lambda_w * W)
                b = b - eta * G.mean(axis=0)
                focal, G = loss(Q @ W + b)

            R = G @ W.T + self.gamma * (Q - A)  # the code
            before = focal + self.gamma / 2 * _squares(Q - A) / N
            for halvings in range(MAX_HALVINGS):
                proposal = nearest_orthogonal(Q - R / 2**halvings)
                new_focal, new_G = loss(proposal @ W + b)
                if new_focal + self.gamma / 2 * _squares(proposal - A) / N <= before:
                    Q, focal, G = proposal, new_focal, new_G
                    break

            features.step(Q)
            A = features.codes.astype(Q.dtype)
            self.joint_.append(objective(focal))
            if abs(self.joint_[-2] - self.joint_[-1]) < OBJECTIVE_TOLERANCE * self.joint_[-2]:
                break
        return Q, W, b

    def map_space(
        self, A: np.ndarray, S: np.ndarray, loss: FocalLoss, c: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Stage 2: W and b for the codes A. `fine_` records F.

        The coarse model is (c/2N)‖Z − (S + x)‖² + (λW/2)‖W‖². Extracting x = Z − S − G/c gives it the
        fine model's gradient, so its next optimum is the last one less its inverse Hessian times that
        gradient, and x itself need not be formed.
        """
        N, K = A.shape
        hessian = c * (A.T.astype(np.float64) @ A) / N + self.lambda_w * np.eye(K)
        inverse = np.linalg.inv(hessian).astype(A.dtype)
        W, b = inverse @ (c * A.T @ S / N), S.mean(axis=0)  # the coarse optimum at x = 0
        rounds = self.rounds if self.mapping == "implicit" else 1
        while True:
            focal, G = loss(A @ W + b)
            self.fine_.append(focal + self.lambda_w / 2 * _squares(W))
            slope_W, slope_b = A.T @ G / N + self.lambda_w * W, G.mean(axis=0)
            steepest = max(abs(slope_W).max(initial=0), abs(slope_b).max())
            if len(self.fine_) == rounds or steepest < GRADIENT_TOLERANCE:
                return W, b
            W, b = W - inverse @ slope_W, b - slope_b / c

    def scores(self, X: Matrix) -> np.ndarray:
        return expit((self.centred_(X) @ self.H_) @ self.W_ + self.b_)

    def decide(self, X: Matrix, scores: np.ndarray) -> np.ndarray:
        return scores > self.threshold_in_use()

    def artefacts(self, X: Matrix) -> Artefacts:
        return {
            "embedding_objective": {"step": np.arange(len(self.joint_)), "objective": np.array(self.joint_)},
            "mapping_objective": {"step": np.arange(len(self.fine_)), "objective": np.array(self.fine_)},
        }


def leading_codes(Y: np.ndarray, most: int) -> np.ndarray:
    """√N times the leading left singular vectors of the centred Y, as many as its rank allows."""
    centred = Y - Y.mean(axis=0)
    if centred.shape[1] > len(centred):
        centred = np.asarray(np.linalg.qr(centred.T, mode="r")).T  # the same left vectors, from fewer columns
    values, vectors = np.linalg.eigh(centred.T @ centred)
    kept = np.flatnonzero(values > RANK_TOLERANCE * values[-1])[::-1][:most]
    return (centred @ (vectors[:, kept] * np.sqrt(len(Y) / values[kept]))).astype(np.float32)


def nearest_orthogonal(M: np.ndarray) -> np.ndarray:
    """√N·UVᵀ for the thin SVD M = UΣVᵀ, by way of MᵀM = VΣ²Vᵀ: five times as fast at 4,000 x 128."""
    precise = M.astype(np.float64)
    values, V = np.linalg.eigh(precise.T @ precise)
    if len(values) and values[0] <= ILL_CONDITIONED * values[-1]:
        U, _, Vt = np.linalg.svd(precise, full_matrices=False)
        return (sqrt(len(M)) * U @ Vt).astype(M.dtype)
    return (precise @ (V * np.sqrt(len(M) / values) @ V.T)).astype(M.dtype)


def _squares(M: np.ndarray) -> float:
    return float(np.square(M).sum())
