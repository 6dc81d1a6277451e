"""Plain values <-> a zip of JSON, arrays and text. Reading builds only the dataclasses it is told of: no code runs."""

import io
import json
import math
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from heldout.errors import InputError

FORMAT = 1
INDEX = "contents.json"
MOST_BYTES = 4 * 2**30
MOST_INDEX_BYTES = 256 * 2**20  # lower, because parsed JSON takes many times its size
LONG_TEXT = 2_000


def dumps(value: Any, compress: bool = True) -> bytes:
    """Equal values give equal bytes. Anything but plain data is a TypeError."""
    members: dict[str, bytes] = {}
    index = json.dumps({"format": FORMAT, "value": _encode(value, members)}, separators=(",", ":"), allow_nan=False)
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in {INDEX: index.encode(), **members}.items():
            entry = zipfile.ZipInfo(name)  # dated 1980 rather than now
            entry.create_system = 3  # the same on every platform
            archive.writestr(entry, content, method, compresslevel=1)
    return buffer.getvalue()


def loads(data: bytes, types: Iterable[type], name: str = "The model file") -> Any:
    """The value that `dumps` stored. `name` is what messages call the file."""
    known = {each.__name__: each for each in types}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_sizes(archive, name)
            reader = _Reader(archive, known, name)
            index = json.loads(reader.take(INDEX))
            if index["format"] > FORMAT:
                raise InputError(
                    f"{name} has format {index['format']}, and this heldout reads format {FORMAT}. Upgrade heldout."
                )
            return reader.decode(index["value"])
    except InputError:
        raise
    except Exception as error:  # damage surfaces as almost any error of zipfile, zlib, json or NumPy
        raise InputError(
            f"{name} is damaged, cut short or not a heldout model. Copy it again, or make a new one with heldout run."
        ) from error


def _check_sizes(archive: zipfile.ZipFile, name: str) -> None:
    total, index = sum(entry.file_size for entry in archive.infolist()), archive.getinfo(INDEX).file_size
    for part, size, most in (("contents", total, MOST_BYTES), (INDEX, index, MOST_INDEX_BYTES)):
        if size > most:
            raise InputError(
                f"{name} is too large: its {part} would unpack to {size >> 20:,} MB, and the limit is "
                f"{most >> 20:,} MB. Make a smaller model, for example with --effort quick or --model boosting."
            )


def _encode(value: Any, members: dict[str, bytes]) -> Any:
    """Tuples become JSON lists. Every other value that JSON lacks becomes an object with one key, its kind."""

    def member(suffix: str, content: bytes) -> str:
        name = f"{len(members)}.{suffix}"
        members[name] = content
        return name

    match value:
        case str():
            return str(value) if len(value) < LONG_TEXT else {"text": member("txt", value.encode())}
        case np.number() | np.bool_():  # kept apart from Python's numbers, since NumPy promotes the two differently
            return {"scalar": [value.dtype.name, _encode(value.item(), members)]}
        case None | int():
            return value
        case float():
            return value if math.isfinite(value) else {"float": repr(value)}
        case tuple():
            return [_encode(each, members) for each in value]
        case list():
            return {"list": [_encode(each, members) for each in value]}
        case Mapping():
            return {"dict": [_encode(pair, members) for pair in value.items()]}
        case bytes():
            return {"bytes": member("bin", value)}
        case np.ndarray() if not value.dtype.hasobject:
            buffer = io.BytesIO()
            np.save(buffer, np.asarray(value, order="C"), allow_pickle=False)
            return {"array": member("npy", buffer.getvalue())}
        case _ if is_dataclass(value):
            content = {each.name: _encode(getattr(value, each.name), members) for each in fields(value) if each.init}
            return {"record": [type(value).__name__, content]}
    raise TypeError(f"a {type(value).__name__} is not plain data and cannot be stored")


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, known: dict[str, type], name: str) -> None:
        self.archive, self.known, self.name = archive, known, name
        self.unread = {
            entry.filename: entry
            for entry in archive.infolist()
            if entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # only these unpack in bounded steps
        }

    def take(self, member: str) -> bytes:
        """Each member is read once and no further than its stated size, so the size check holds."""
        entry = self.unread.pop(member)
        with self.archive.open(entry) as file:
            return file.read(entry.file_size + 1)

    def decode(self, stored: Any) -> Any:
        if isinstance(stored, list):
            return tuple(map(self.decode, stored))
        if not isinstance(stored, dict):
            return stored
        [(kind, content)] = stored.items()
        match kind:
            case "text":
                return self.take(content).decode()
            case "scalar" if (dtype := np.dtype(content[0])).kind in "biuf":
                return dtype.type(self.decode(content[1]))
            case "float":
                return float(content)
            case "list":
                return list(self.decode(content))
            case "dict":
                return dict(self.decode(content))
            case "bytes":
                return self.take(content)
            case "array":
                return np.lib.format.read_array(io.BytesIO(self.take(content)), allow_pickle=False)
            case "record":
                return self.record(*content)
        raise ValueError(f"unknown kind {kind!r}")

    def record(self, kind: str, content: dict[str, Any]) -> Any:
        known = self.known.get(kind)
        if known is None or content.keys() - {each.name for each in fields(known)}:
            raise InputError(f"{self.name} holds a {kind!r} record that this heldout cannot read. Upgrade heldout.")
        return known(**{field: self.decode(each) for field, each in content.items()})
