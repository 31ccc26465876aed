"""What the report is told of a method before any job starts."""

from dataclasses import dataclass

import pytest

from mlcbench.methods.base import Method
from mlcbench.methods.joint_embedding.joint_embedding import JointEmbedding
from mlcbench.methods.label_specific.llsf import LLSF
from mlcbench.protocol.building import describe
from mlcbench.protocol.recipe import Recipe


@dataclass(kw_only=True, eq=False)
class Plain(Method):
    pass


class Declared(Plain):
    basis = "paper"


class FromDeclared(Declared):
    pass


class FromAuthorsCode(LLSF):
    pass


class FromReconstruction(JointEmbedding):
    pass


@pytest.mark.parametrize(
    ("target", "basis"),
    [
        (f"{__name__}:Plain", "yours"),
        (f"{__name__}:FromAuthorsCode", "yours"),
        (f"{__name__}:FromReconstruction", "reconstructed"),
        (f"{__name__}:Declared", "paper"),
        (f"{__name__}:FromDeclared", "paper"),
        ("sklearn.tree:DecisionTreeClassifier", "yours"),
        ("ml_knn", "standard"),
        ("llsf", "authors' code"),
    ],
)
def test_a_users_class_does_not_pass_for_one_of_ours(target, basis):
    assert describe(Recipe(target), False, None, 0).basis == basis
