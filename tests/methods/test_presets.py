import copy
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from mlcbench.errors import InputError
from mlcbench.methods.presets import PresetMethod


@dataclass(kw_only=True, eq=False)
class Echo(PresetMethod):
    sign: int = 1
    width: int = 10

    authors: ClassVar[dict[str, object]] = {"sign": -1, "width": 20}

    def learn(self, data):
        pass

    def scores(self, X):
        return self.sign * X


def settings(method):
    return method.preset, method.sign, method.width


def test_the_preset_fills_in_what_is_not_given():
    assert settings(Echo()) == (None, 1, 10)
    assert settings(Echo(preset="authors")) == ("authors", -1, 20)
    assert settings(Echo().set_params(preset="authors")) == ("authors", -1, 20)


@pytest.mark.parametrize("width", [5, 10])
def test_a_given_value_wins_even_if_it_is_the_default(width):
    made = Echo(preset="authors", width=width)
    for method in (made, Echo().set_params(width=width, preset="authors"), clone(made), copy.deepcopy(made)):
        assert settings(method.set_params(random_state=1)) == ("authors", -1, width)


def test_changing_the_preset_keeps_other_values():
    assert settings(Echo(width=5).set_params(preset="authors")) == ("authors", -1, 5)
    assert settings(Echo(preset="authors", width=5).set_params(preset=None)) == (None, 1, 5)


def test_a_grid_search_can_range_over_presets():
    X = np.random.default_rng(0).normal(size=(40, 3))
    Y = X.min(axis=1, keepdims=True) == X
    search = GridSearchCV(Echo(scale="none"), {"preset": [None, "authors"]}, cv=2).fit(X, Y)
    assert settings(search.best_estimator_) == ("authors", -1, 20)


def test_an_unknown_preset_is_named():
    with pytest.raises(InputError, match="preset must be 'authors' or None, not 'author'"):
        Echo(preset="author").check_settings()
