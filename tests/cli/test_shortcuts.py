import subprocess
import sys

SCRIPT = """
import sys
from heldout.cli.shortcuts import light_imports

with light_imports("pandas"):
    import lightgbm, sklearn.ensemble, sklearn.linear_model
    from sklearn.isotonic import check_increasing

assert not {"pandas", "scipy.stats.distributions"} & set(sys.modules), "imported after all"
%s
import pandas, scipy.stats
assert scipy.stats.norm.cdf(0) == 0.5
"""


def test_what_is_put_off_still_works_when_it_is_used():
    for use in ("assert check_increasing([1, 2, 3], [1, 4, 9])", "from scipy.stats.mstats import mquantiles"):
        done = subprocess.run([sys.executable, "-c", SCRIPT % use], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
