"""One suite over every registered method, for each kind of data that it takes."""

from functools import partial

import pytest

from mlcbench.contract import checks
from mlcbench.contract.suite import cases, quick_method
from mlcbench.registry import METHODS


def every_case():
    for name in METHODS:
        for check, kind in cases(name):
            yield pytest.param(name, check, kind, id=f"{name}-{check.__name__}-{kind}")


@pytest.mark.parametrize(("name", "check", "kind"), list(every_case()))
def test_contract(name, check, kind):
    make = partial(quick_method, name)
    if name == "prior" and check is checks.learns:
        # It ignores the features by design, which also shows that this check can fail.
        with pytest.raises(AssertionError, match="easy data"):
            check(make, kind)
    else:
        check(make, kind)
