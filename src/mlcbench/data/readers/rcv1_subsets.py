"""The RCV1 subsets with 944 words, whose published files hold their second half in the wrong columns.

Each joins 3,000 training and 3,000 test documents. In the test half the block of labels begins k columns too
early: topic j stands in the column of topic j - k, and the first k topics in the columns of the last k words.
Those columns were then ranked with all other words, so most of them are among the 944, in another order.
"""

from pathlib import Path

import numpy as np
from scipy import sparse

from mlcbench.data.dataset import Dataset
from mlcbench.data.labels import UNKNOWN
from mlcbench.data.readers.matlab import read_matlab
from mlcbench.data.readers.options import MatlabOptions, Rcv1SubsetOptions
from mlcbench.numerics.matrices import to_dense

CORPORATE = 33  # the column of CCAT, the ancestor of all topics before it


def read_rcv1_subset(files: dict[str, Path], options: Rcv1SubsetOptions) -> Dataset:
    """The MATLAB file of `files`, with each topic back in its own column and out of the features."""
    data = read_matlab(files, MatlabOptions())
    X, Y = to_dense(data.X), data.labels.dense()
    words, topics = X[len(Y) // 2 :], Y[len(Y) // 2 :]  # views of the test half
    topics[:] = np.roll(topics, len(options.spilled_into), axis=1)
    is_corporate = topics[:, CORPORATE] == 1  # in other rows such a column holds its own word
    for topic, feature in enumerate(options.spilled_into):
        if feature is None:
            topics[is_corporate, topic] = UNKNOWN
        else:
            topics[is_corporate, topic] = words[is_corporate, feature] != 0
            words[is_corporate, feature] = 0
    features = sparse.csr_matrix(X) if sparse.issparse(data.X) else X
    return Dataset(features, Y, data.label_names, layout=data.layout)
