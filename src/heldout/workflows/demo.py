"""`heldout demo`: a whole run on a table that every installation has."""

from typing import Any

from heldout.options.base import takes
from heldout.options.running import RunOptions
from heldout.tables.source import DemoTable
from heldout.workflows.run import run
from heldout.workflows.study import Study


@takes(RunOptions)
def demo(**options: Any) -> Study:
    """Run on scikit-learn's breast-cancer table (Wolberg, Street and Mangasarian): is a tumour malignant?"""
    from sklearn.datasets import load_breast_cancer

    data = load_breast_cancer()
    table = DemoTable(zip(data.feature_names.tolist(), data.data.T.copy(), strict=True))
    table["diagnosis"] = data.target_names[data.target]
    return run(table, **{**options, "target": "diagnosis"})
