"""The smooth part that CLML and LSFMLL share.

f(W) = ½‖XW − Y‖² + (α/2)·tr(XWL₁WᵀXᵀ) + (λ/2)·tr(WᵀHW): correlated labels get similar outputs, and so do
the rows that H links.
"""

import numpy as np

from mlcbench.methods.label_specific.problem import Problem
from mlcbench.numerics.algebra import largest_eigenvalue
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.proximal_gradient import Hessian


def smoothing_hessian(problem: Problem, H: Matrix, alpha: float, weight: float, dtype: type) -> Hessian:
    """W -> GW + αGWL₁ + λHW."""
    G, H = problem.G.astype(dtype), H.astype(dtype)
    mixing: np.ndarray = (np.eye(len(problem.L1)) + alpha * problem.L1).astype(dtype)
    return lambda W: (G @ W) @ mixing + weight * (H @ W)


def smoothing_lipschitz(problem: Problem, H: Matrix, alpha: float, weight: float) -> float:
    """‖G + λH‖₂ + αg‖L₁‖₂, for a symmetric H."""
    rows_part = largest_eigenvalue(lambda v: problem.G @ v + weight * (H @ v), len(problem.columns))
    return rows_part + alpha * problem.g * problem.L1_norm
