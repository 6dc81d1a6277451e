import io
import json
import math
import struct
import tracemalloc
import zipfile
from dataclasses import dataclass

import numpy as np
import pytest

from heldout import InputError
from heldout.messages import say
from heldout.models import storage
from heldout.models.storage import dumps, loads


@dataclass(frozen=True)
class Leaf:
    name: str
    weights: object = None


def archive(index, **members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("contents.json", json.dumps(index))
        for name, content in members.items():
            file.writestr(name, content)
    return buffer.getvalue()


def with_stated_size(data, size):
    """The archive with another unpacked size for its last member."""
    start = data.rindex(b"PK\x01\x02") + 24
    return data[:start] + struct.pack("<I", size) + data[start + 4 :]


@pytest.mark.parametrize(
    "value",
    [
        *(None, True, 1, -(2**70), 0.1, -0.0, math.inf, math.nan, "", "등급\n" * 2000, b"\x00\xff"),
        *(np.float32(0.1), np.float64("nan"), np.int16(3), np.True_),
        ((), [], {}, [(1, [2])]),
        {"record": 1, 2: {"list": None}, (1, "a"): 3.0},
        Leaf("a", (Leaf("b"),)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_come_back_with_their_types(value):
    assert repr(loads(dumps(value), [Leaf])) == repr(value)


@pytest.mark.parametrize(
    "array",
    [np.arange(6, dtype=np.float32).reshape(2, 3).T, np.array(2.5), np.zeros((0, 3), bool), np.array(["가", "bc"])],
)
def test_arrays_come_back(array):
    np.testing.assert_array_equal(loads(dumps(array), []), array, strict=True)


def test_equal_values_give_equal_bytes_at_any_time(monkeypatch):
    matrix = np.arange(6.0).reshape(2, 3)
    first = dumps(Leaf(say("a {b}", b=1), (matrix, matrix)))
    monkeypatch.setattr("time.time", lambda: 2e9)
    assert dumps(Leaf("a 1", (matrix.copy(), np.asfortranarray(matrix)))) == first


@pytest.mark.parametrize("value", [print, {1}, np.array([None]), object()])
def test_only_plain_data_is_stored(value):
    with pytest.raises(TypeError, match="not plain data"):
        dumps(value)


def test_only_listed_records_are_built():
    with pytest.raises(InputError, match="'Leaf' record"):
        loads(dumps(Leaf("a")), [])


def test_a_pickled_array_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    buffer = io.BytesIO()
    np.save(buffer, np.array([Trap()]), allow_pickle=True)
    with pytest.raises(InputError, match="damaged"):
        loads(archive({"format": 1, "value": {"array": "a"}}, a=buffer.getvalue()), [])
    assert not (tmp_path / "ran").exists()


def test_damage_anywhere_is_refused_or_changes_nothing():
    value = Leaf("x" * 3000, np.arange(20.0))
    data = dumps(value)
    for position in range(len(data)):
        with pytest.raises(InputError):
            loads(data[:position], [Leaf])
        try:
            found = loads(data[:position] + bytes([data[position] ^ 0x55]) + data[position + 1 :], [Leaf])
        except InputError:
            continue
        assert dumps(found) == data


def test_a_newer_format_says_so():
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        loads(archive({"format": 2, "value": None}), [])


def test_a_file_that_would_unpack_past_the_limit_is_refused_unread():
    data = archive({"format": 1, "value": {"bytes": "a"}}, a=b"")
    with pytest.raises(InputError, match="limit is 4,096 MB"):
        loads(with_stated_size(data, storage.MOST_BYTES - 2), [])
    with pytest.raises(InputError, match="limit is 256 MB"):
        loads(with_stated_size(archive({}), 2**29), [])


def test_a_member_larger_than_it_says_is_not_unpacked():
    data = with_stated_size(archive({"format": 1, "value": {"bytes": "a"}}, a=bytes(20_000_000)), 10)
    tracemalloc.start()
    with pytest.raises(InputError, match="damaged"):
        loads(data, [])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000


def test_a_member_cannot_be_multiplied():
    with pytest.raises(InputError, match="damaged"):
        loads(archive({"format": 1, "value": [{"bytes": "a"}] * 2}, a=b"x"), [])
