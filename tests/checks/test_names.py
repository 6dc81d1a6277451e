import pytest

from heldout.checks.names import says_key, says_period, says_subject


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
