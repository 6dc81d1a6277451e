"""What the peers' scripts share: their arguments, the two tables and the file of predictions."""

import sys
from pathlib import Path

import pandas as pd

train_path, test_path, target, task, out = sys.argv[1:]
regression = task == "regression"
types = {target: float if regression else str}
train = pd.read_csv(train_path, dtype=types)
test = pd.read_csv(test_path, dtype=types)
Path(out).mkdir()


def write(values, classes=()):
    names = ["prediction"] if regression else [f"probability_{label}" for label in classes]
    pd.DataFrame(values, columns=names).to_csv(Path(out) / "test_predictions.csv", index=False)


def write_from(estimator):
    features = test.drop(columns=target)
    if regression:
        write(pd.Series(estimator.predict(features)).to_numpy())
    else:
        write(estimator.predict_proba(features), estimator.classes_)
