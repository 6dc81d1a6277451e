from datetime import datetime

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from heldout.features.encoder import Unseen, learn_encoder
from heldout.tables.table import Column


def test_codes_do_not_depend_on_the_batch_and_unseen_values_are_counted():
    encoder = learn_encoder(pl.DataFrame({"colour": ["red", "blue", None]}), [Column("colour", "category")])
    assert encoder.apply(pl.DataFrame({"colour": ["red"]})).tolist() == [[1]]
    later = pl.DataFrame({"colour": ["green", "red", None, "blue", "green"]})
    assert_array_equal(encoder.apply(later)[:, 0], [-1, 1, np.nan, 0, -1])
    assert encoder.unseen(later) == {"colour": Unseen(2, 5, "green")}
    assert encoder.kinds.levels.tolist() == [2]


@pytest.mark.parametrize("name", ["a.*", "a.b", "나이"])
def test_a_column_is_found_by_its_exact_name(name):
    frame = pl.DataFrame({"ab": [7, 8], name: [1, None], "flag": [True, False]})
    encoder = learn_encoder(frame, [Column(name, "number"), Column("flag", "boolean")])
    assert_array_equal(encoder.apply(frame[:, ::-1]), [[1, 1], [np.nan, 0]])


def test_dates_become_the_calendar_features_that_vary():
    dates = [datetime(2024, 2, 29), datetime(2024, 12, 2), None]
    frame = pl.DataFrame({"day": dates})
    encoder = learn_encoder(frame, [Column("day", "date")])
    matrix = encoder.apply(frame)
    found = {each.part: value for each, value in zip(encoder.features, matrix[0], strict=True)}
    seconds = (dates[0] - datetime(1970, 1, 1)).total_seconds()
    assert found == {"elapsed": seconds, "month": 1, "day_of_year": 60, "day": 29, "weekday": dates[0].weekday()}
    assert np.isnan(matrix[2]).all()
    assert encoder.kinds.source.tolist() == [0] * 5


def test_times_add_the_hour_also_before_1970():
    frame = pl.DataFrame({"at": [datetime(1960, 1, 1, 7, 30), datetime(1960, 1, 1, 23)]})
    encoder = learn_encoder(frame, [Column("at", "date")])
    assert [each.part for each in encoder.features] == ["elapsed", "hour", "time_of_day"]
    assert encoder.apply(frame)[:, 1:].tolist() == [[7, 27_000], [23, 82_800]]


def test_a_text_that_occurs_once_is_not_stored():
    frame = pl.DataFrame({"note": ["private", "ok", "ok"], "empty": pl.Series([None] * 3, dtype=pl.String)})
    encoder = learn_encoder(frame, [Column("note", "text"), Column("empty", "category")])
    assert [each.labels for each in encoder.features] == [("ok",), ()]
    assert encoder.unseen(frame) == {}


def test_a_table_longer_than_one_slice_is_encoded_whole(monkeypatch):
    monkeypatch.setattr("heldout.features.encoder.CELLS_AT_ONCE", 1)
    frame = pl.DataFrame({"x": np.arange(25_000)})
    assert_array_equal(learn_encoder(frame, [Column("x", "number")]).apply(frame)[:, 0], np.arange(25_000))
