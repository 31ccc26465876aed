import numpy as np
import pytest
from scipy import sparse

from mlcbench.contract.samples import sample
from mlcbench.data.features import with_categories
from mlcbench.preprocess.scaling import SCALES, Scaler


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("kind", ["dense", "sparse"])
def test_scaling_does_not_depend_on_storage(scale, kind):
    values = sparse.csr_matrix(sample(kind)[0]).toarray()
    values[0, 0] = np.nan
    forms = (values, sparse.csr_matrix(values))
    dense, stored = (sparse.csr_matrix(Scaler(scale).fit(form).transform(form)).toarray() for form in forms)
    np.testing.assert_allclose(dense, stored, atol=1e-12)


def test_missing_values_and_categories_come_from_training_rows():
    table = with_categories(np.array([[1, 0], [3, 2], [np.nan, 1], [9, np.nan], [5, 2]]), {1: list("abc")})
    encoded = Scaler("none").fit(table[:2]).transform(table[2:])
    np.testing.assert_array_equal(encoded, [[2, 0, 0], [9, 0, 0], [5, 0, 1]])
