"""A whole leave-one-out `run` of least squares, beside scikit-learn's on all cores. Both sides are warmed up.

python -m benchmarks.leave_one_out
"""

import timeit

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

import heldout

ROWS, COLUMNS = 5000, 20


def main():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(ROWS, COLUMNS))
    truth = matrix @ rng.normal(size=COLUMNS) + rng.normal(0, 2, ROWS)
    table = {**{f"x{index}": column for index, column in enumerate(matrix.T)}, "y": truth}

    def ours():
        study = heldout.run(table, "y", model="linear", validation="loocv", test_size=0)
        return study.validation_predictions["prediction"].to_numpy()

    def theirs():
        return cross_val_predict(LinearRegression(), matrix, truth, cv=LeaveOneOut(), n_jobs=-1)

    difference = np.abs(ours() - theirs()).max()
    mine, peer = (min(timeit.repeat(each, number=1, repeat=3)) for each in (ours, theirs))
    print("| Table | heldout | scikit-learn | Ratio | Largest difference |\n|---|--:|--:|--:|--:|")
    print(f"| {ROWS:,} x {COLUMNS} | {mine:.2f} s | {peer:.1f} s | {peer / mine:.0f}x | {difference:.0e} |")


if __name__ == "__main__":
    main()
