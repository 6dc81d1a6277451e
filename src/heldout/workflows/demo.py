"""`heldout demo`: a whole run on a table that every installation has."""

from typing import Any

import polars as pl

from heldout.options.base import takes
from heldout.options.running import RunOptions
from heldout.workflows.run import run
from heldout.workflows.study import Study


@takes(RunOptions)
def demo(**options: Any) -> Study:
    """Run on scikit-learn's breast-cancer table (Wolberg, Street and Mangasarian): is a tumour malignant?"""
    from sklearn.datasets import load_breast_cancer

    data = load_breast_cancer()
    table = pl.DataFrame(data.data, schema=data.feature_names.tolist(), orient="row")
    return run(table.with_columns(diagnosis=data.target_names[data.target]), **{**options, "target": "diagnosis"})
