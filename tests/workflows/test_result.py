import json

import numpy as np

from heldout.messages import say
from heldout.workflows.result import Result


def test_json_is_strict_plain_and_does_not_ask_for_the_details():
    content = {"a": np.array([1.5, np.nan]), "b": (np.int8(1), np.True_, -np.inf), 3: say("{name}", name="등급")}
    result = Result("score", content, details=None)
    expected = {"a": [1.5, None], "b": [1, True, None], "3": "등급"}
    assert result.to_dict() == json.loads(result.to_json()) == expected
    assert type(result.to_dict()["3"]) is str


def test_changing_the_dict_does_not_change_the_result():
    result = Result("score", {"findings": [{"code": "a"}]}, dict)
    result.to_dict()["findings"].clear()
    result.findings[0]["code"] = "b"
    assert result.findings == [{"code": "a"}]
