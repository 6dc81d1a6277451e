import subprocess
import sys

import pytest

SCRIPT = """
import sys
from heldout.cli.shortcuts import light_imports

with light_imports("pandas"):
    import lightgbm, sklearn.ensemble, sklearn.linear_model
    from sklearn.isotonic import check_increasing

put_off = {"pandas", "scipy.stats.distributions", "scipy.optimize._optimize", "scipy.fft", "numpy.f2py.rules"}
assert not put_off & set(sys.modules), "imported after all"
%s
import pandas, scipy.stats
assert scipy.stats.norm.cdf(0) == 0.5
"""


IN_THREADS = """
from concurrent.futures import ThreadPoolExecutor
from sklearn.preprocessing import SplineTransformer
rows, labels = [[0], [1], [2], [3]], [0, 0, 1, 1]
uses = [
    lambda: sklearn.linear_model.LogisticRegression(solver="lbfgs").fit(rows, labels).score(rows, labels),
    lambda: sklearn.linear_model.LogisticRegression(solver="newton-cg").fit(rows, labels).score(rows, labels),
    lambda: sklearn.metrics.roc_auc_score(labels, labels),
    lambda: SplineTransformer().fit_transform(rows)[0].sum().round(9),
]
with light_imports("pandas"):  # as in a command, whose fits all run inside it
    assert list(ThreadPoolExecutor(4).map(lambda use: use(), uses)) == [1] * 4
"""


@pytest.mark.parametrize(
    "use",
    [
        "assert check_increasing([1, 2, 3], [1, 4, 9])",
        "from scipy.stats.mstats import mquantiles",
        "import numpy; assert numpy.f2py.get_include()",
        IN_THREADS,
    ],
    ids=["function", "submodule", "attribute", "threads"],
)
def test_what_is_put_off_still_works_when_it_is_used(use):
    done = subprocess.run([sys.executable, "-c", SCRIPT % use], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
