import numpy as np
import polars as pl

from benchmarks.false_alarms import treat
from benchmarks.false_alarms_tables import CLEAN, TRAPS, honest, outcome
from tests.checks.outcomes import codes


def test_subjects_are_found_without_their_name(shared):
    frame = pl.read_csv(shared / "data" / "parkinsons_updrs.data", infer_schema_length=None)
    setup = treat(frame.rename({"subject#": "c"}).sample(fraction=1, shuffle=True, seed=0), target="total_UPDRS")
    assert (setup.group, setup.suspects) == ("c", ("motor_UPDRS",))


def test_subject_column_without_dependence_is_no_group(rng):
    columns, signal = honest(rng, 600)
    assert treat(columns | {"patient_id": np.arange(600) // 6, "y": outcome(rng, signal)}).group is None


def test_dependent_neighbours_are_pointed_out_where_no_column_explains_them(rng):
    frame = CLEAN["ordinary columns"](rng).frame
    frame = frame.with_columns(y=np.sin(np.arange(frame.height) / 9) + 0.3 * rng.normal(size=frame.height))
    assert "row_order" in codes(treat(frame))
    assert "row_order" not in codes(treat(frame, time="none"))
    assert "row_order" not in codes(treat(frame.sort("y")))
    assert "row_order" not in codes(treat(frame.with_columns(pl.col("y") + 9 * pl.col("a")).sort("a")))


def test_a_subject_and_a_time_that_were_found_are_no_warning(rng):
    found = {each.code: each.severity for each in treat(TRAPS["panel of stores and weeks"](rng).frame).findings}
    assert (found["group_found"], found["time_found"]) == ("info", "info")
