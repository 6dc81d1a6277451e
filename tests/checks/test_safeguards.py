"""The safety checks on generated tables whose right treatment is known, and on published ones."""

import numpy as np
import polars as pl
import pytest
from sklearn.datasets import load_iris

from benchmarks.false_alarms import outcome_of, treat
from benchmarks.false_alarms_tables import CLEAN, START, TRAPS, honest, outcome, words
from heldout.checks.copies import find_originals, tie
from heldout.checks.names import says_key, says_period, says_subject

# With a few dozen subjects in shuffled rows, these look exactly like an ordinary category.
AMBIGUOUS = ("subjects as words", "subjects as codes, no fixed trait")


def codes(setup):
    return [finding.code for finding in setup.findings]


def features(setup):
    return [column.name for column in setup.features]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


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


def test_subjects_are_found_without_their_name(shared):
    frame = pl.read_csv(shared / "data" / "parkinsons_updrs.data", infer_schema_length=None)
    setup = treat(frame.rename({"subject#": "c"}).sample(fraction=1, shuffle=True, seed=0), target="total_UPDRS")
    assert (setup.group, setup.suspects) == ("c", ("motor_UPDRS",))


def test_wine_copies_stay_together(shared):
    setup = treat(shared / "data" / "winequality_red.csv", target="quality")
    assert [each.evidence["rows"] for each in setup.findings if each.code == "copies"] == [240]
    assert setup.train.frame.join(setup.test.frame, on=features(setup)).is_empty()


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


def test_keeping_one_part_of_a_sum_leaves_the_other_out(rng):
    assert outcome_of(treat(TRAPS["sum"](rng).frame, keep="c"))[0] == {"d"}


def test_sum_is_found_among_blanks_and_many_columns(rng):
    columns = {f"x{each}": rng.lognormal(size=400).round(2) for each in range(300)}
    truth = columns["x3"] + columns["x70"] - columns["x200"]
    columns["x70"][::9] = np.nan
    assert outcome_of(treat(columns | {"y": truth}))[0] == {"x3", "x70", "x200"}


def test_strong_columns_stay_as_suspects():
    iris = load_iris()
    setup = treat(dict(zip("abcd", iris.data.T, strict=True)) | {"y": iris.target})
    assert (features(setup), setup.suspects) == (list("abcd"), ("c", "d"))


def test_value_that_marks_most_of_one_class_is_a_suspect(rng):
    columns, signal = honest(rng, 1000)
    left = outcome(rng, signal, "binary") == "mid"
    assert treat(columns | {"refund": left & (rng.random(1000) < 0.7), "y": left}).suspects == ("refund",)


def test_fixed_trait_of_a_subject_is_no_leak(rng):
    subject = np.repeat(np.arange(80), 10)
    table = {"c": subject, "height": rng.normal(size=80)[subject], "x": rng.normal(size=800)}
    assert features(treat(table | {"y": rng.integers(0, 2, 80)[subject]}, group="c")) == ["height", "x"]


def test_leak_checks_never_read_the_test_rows(rng):
    columns, signal = honest(rng, 500)
    truth = outcome(rng, signal, "regression")
    table = columns | {"day": START + np.arange(500), "y": truth}
    early = np.arange(500) < 400
    assert outcome_of(treat(table | {"c": np.where(early, truth, signal)}, time="day"))[0] == {"c"}
    assert outcome_of(treat(table | {"c": np.where(early, np.nan, truth)}, time="day"))[0] == {"c"}
    assert "leak_copy" not in codes(treat(table | {"c": np.where(early, np.nan, truth)}, time="day"))


def test_copies_are_judged_before_feature_and_drop(rng):
    table = TRAPS["30% copied, with new identifiers"](rng).frame
    assert "copies" in codes(treat(table, feature="k"))
    assert "copies" not in codes(treat(CLEAN["ordinary columns"](rng).frame, feature=["k", "b"]))


@pytest.mark.parametrize(("copies", "severity"), [(1, "info"), (40, "warning")])
def test_a_stray_copy_is_no_warning(rng, copies, severity):
    frame = pl.DataFrame(rng.normal(size=(400, 4)), list("abcy"))
    assert [(each.code, each.severity) for each in treat(pl.concat([frame, frame[:copies]])).findings] == [
        ("copies", severity)
    ]


def test_copies_point_at_their_first_row(rng):
    frame = pl.DataFrame(rng.normal(size=(50, 3)))[[*range(50), 7, 3, 7]]
    assert find_originals(frame, 53).tolist() == [*range(50), 7, 3, 7]


def test_groups_that_share_a_copy_merge():
    originals = np.arange(40)
    originals[[39, 20]] = 2, 38
    merged = tie(np.arange(40) // 2, originals)
    assert np.flatnonzero(merged == merged[2]).tolist() == [2, 3, 20, 21, 38, 39]
    assert len(set(merged)) == 18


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


def test_none_switches_each_search_off(rng):
    assert outcome_of(treat(TRAPS["panel of stores and weeks"](rng).frame, group="none", time="none"))[1:3] == (
        None,
        None,
    )
    assert treat(TRAPS["each row about four times"](rng).frame, group="none").layout.group is None


@pytest.mark.parametrize(
    ("says", "yes", "no"),
    [
        (says_key, ["order_id", "customerID", "ID cliente", "userid", "고객ID"], ["paid", "width", "humid"]),
        (says_subject, ["subject#", "Patient No", "환자번호", "Kunde"], ["customer_age", "orders_per_customer"]),
        (says_period, ["week", "period_no", "time_id", "주차"], ["time_on_site", "weekday", "id"]),
    ],
)
def test_names(says, yes, no):
    assert [name for name in yes + no if says(name)] == yes
