"""The safety checks on generated tables whose right treatment is known, and on published ones."""

import numpy as np
import pytest

from benchmarks.false_alarms import outcome_of, treat
from benchmarks.false_alarms_tables import CLEAN, TRAPS
from tests.checks.outcomes import codes, features

# With a few dozen subjects in shuffled rows, these look exactly like an ordinary category.
AMBIGUOUS = ("subjects as words", "subjects as codes, no fixed trait")


@pytest.mark.parametrize("name", [name for name in CLEAN | TRAPS if name not in AMBIGUOUS])
def test_generated_table_is_treated_right(name):
    for seed in range(2):
        case = (CLEAN | TRAPS)[name](np.random.default_rng(seed))
        setup = treat(case.frame)
        assert outcome_of(setup) == (case.left_out, case.group, case.time, case.copies)
        assert not {*case.left_out, case.group} & set(features(setup))


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_ambiguous_subjects_are_grouped_or_pointed_out(name):
    for seed in range(4):
        assert {"group_found", "group_possible"} & set(codes(treat(TRAPS[name](np.random.default_rng(seed)).frame)))


@pytest.mark.parametrize(
    ("file", "options", "expected"),
    [
        (
            "parkinsons_updrs.data",
            {"target": "total_UPDRS", "drop": "motor_UPDRS"},
            ({"motor_UPDRS"}, "subject#", None),
        ),
        ("bike_hour.csv", {"target": "cnt"}, ({"instant", "casual", "registered"}, None, "dteday")),
        (
            "korean_weather_cp949.csv",
            {"target": "지면온도(°C)", "encoding": "cp949"},
            ({"지점", "지점명"}, None, "일시"),
        ),
        (
            "korean_bike_accidents_cp949.csv",
            {"target": "사고내용", "encoding": "cp949"},
            ({"피해자신체상해정도"}, None, None),
        ),
        ("ames_train.csv", {"target": "SalePrice"}, ({"Id"}, None, None)),
        ("adult_train.csv", {"target": "column_15", "no_header": True}, (set(), None, None)),
        ("telco_churn.csv", {"target": "Churn"}, ({"customerID"}, None, None)),
        ("titanic_train.csv", {"target": "Survived"}, ({"PassengerId", "Name", "Ticket"}, None, None)),
        ("auto.csv", {"target": "mpg"}, ({"name"}, None, None)),
        ("penguins.csv", {"target": "species"}, (set(), None, None)),
    ],
)
def test_published_table(shared, file, options, expected):
    assert outcome_of(treat(shared / "data" / file, **options)) == (*expected, False)


def test_hundreds_of_constants_give_a_bounded_number_of_findings(rng):
    setup = treat({f"c{each}": np.ones(200) for each in range(300)} | {"x": rng.random(200), "y": rng.random(200)})
    assert len(setup.findings) == 11
    assert sum(len(each.columns) for each in setup.findings) == 300


def test_last_feature_stays(rng):
    x, z = rng.normal(size=(2, 200))
    for table, code in [
        ({"x": x, "y": 2 * x}, "leak_used"),
        ({"x": x, "z": z, "y": x + z}, "leak_sum"),
        ({"x": x, "z": np.exp(x), "y": x}, "leak_used"),
        ({"x": np.arange(200), "y": z}, "last_feature"),
    ]:
        setup = treat(table)
        assert len(setup.features) == 1
        assert code in codes(setup)


def test_none_switches_each_search_off(rng):
    assert outcome_of(treat(TRAPS["panel of stores and weeks"](rng).frame, group="none", time="none"))[1:3] == (
        None,
        None,
    )
    assert treat(TRAPS["each row about four times"](rng).frame, group="none").layout.group is None
