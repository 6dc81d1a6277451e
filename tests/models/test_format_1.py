"""Model files in format 1 must give these predictions in every release. Never write the files again."""

import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import heldout
from heldout.models.families import FAMILIES

FOLDER = Path(__file__).with_name("format_1")
EXPECTED = json.loads((FOLDER / "predictions.json").read_text())


@pytest.mark.filterwarnings("ignore::UserWarning")  # one row holds an unseen colour on purpose
@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_model_predicts_as_it_did(name):
    expected = pl.DataFrame(EXPECTED[name])
    interval = 0.8 if "low" in expected.columns else None
    predicted = heldout.load(FOLDER / f"{name}.heldout").predict(FOLDER / "rows.csv", interval=interval)
    assert_frame_equal(predicted, expected, rel_tol=1e-6, abs_tol=1e-9)


def test_every_family_has_a_stored_model():
    stored = {heldout.load(path).fitted.name.partition(" ")[0] for path in FOLDER.glob("*.heldout")}
    assert stored >= {*FAMILIES, "blend"}
