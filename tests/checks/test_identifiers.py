import numpy as np
import pytest

from benchmarks.false_alarms import treat
from benchmarks.false_alarms_tables import honest, outcome, words
from tests.checks.outcomes import codes, features


@pytest.mark.parametrize("name", ["id", "번호", "Lfd. Nr.", "x7"])
def test_identifier_is_left_out_and_a_distinct_measurement_stays(rng, name):
    table = {name: np.arange(1, 101), "size": rng.normal(size=100), "y": np.arange(100) // 50}
    setup = treat(table)
    assert (features(setup), [each.name for each in setup.identifiers]) == (["size"], [name])
    assert "identifier" in codes(setup)
    kept = treat(table, keep=name)
    assert features(kept) == [name, "size"]
    assert "leak_used" in codes(kept)


def test_constants_prose_and_near_unique_text_are_left_out_with_reasons(rng):
    columns, signal = honest(rng, 200)
    columns |= {
        "same": np.ones(200),
        "blank": np.full(200, np.nan),
        "remark": [" ".join(words(rng, 9)) for _ in range(200)],
        "street": words(rng, 170)[np.arange(200) % 170],
    }
    found = {each.columns: each.code for each in treat(columns | {"y": outcome(rng, signal, "regression")}).findings}
    assert found == {
        ("same",): "constant",
        ("blank",): "constant",
        ("remark",): "free_text",
        ("street",): "near_unique",
    }
