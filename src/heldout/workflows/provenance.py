"""What it takes to repeat a result: versions, seed, a hash of the data and the command."""

import hashlib
import platform
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from heldout.arrays import Record
from heldout.options.base import ReportOptions, flag
from heldout.tables.table import Table
from heldout.version import VERSION

# These options say where and how fast a result is made, and change no figure in it.
INCIDENTAL = ("out", "jobs", "cluster", "config")
LIBRARIES = {"numpy": "numpy", "polars": "polars", "scikit-learn": "sklearn", "lightgbm": "lightgbm"}


def provenance(
    command: str, tables: Sequence[Table], options: ReportOptions, libraries: Sequence[str] = ("numpy", "polars")
) -> Record:
    digests = [table.digest() for table in tables]
    names = [] if command == "demo" else [table.name for table in tables]
    return {
        "versions": {"heldout": VERSION, "python": platform.python_version(), **versions(libraries)},
        "seed": options.seed,
        "data_hash": digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest(),
        "command": shlex.join(["heldout", command, *names, *option_words(options)]),
    }


def versions(libraries: Sequence[str]) -> dict[str, str]:
    """Reading a package's metadata is slow, and importing it just to ask is slower."""

    def version(name: str) -> str:
        if module := sys.modules.get(LIBRARIES.get(name, name)):
            return module.__version__
        from importlib import metadata

        return metadata.version(name)

    return {name: version(name) for name in libraries}


def option_words(options: ReportOptions, skip: Sequence[str] = ()) -> Iterator[str]:
    """The options that were set, as the command line spells them."""
    for name, value in options.changed().items():
        if name in INCIDENTAL or name in skip:
            continue
        for each in value if isinstance(value, tuple) else [value]:
            text = _spelt(each)
            yield from (
                [flag(name)]
                if each is True and name != "positive"
                else [f"{flag(name)}={text}"]
                if text.startswith("-")
                else [flag(name), text]
            )


def _spelt(value: Any) -> str:
    if isinstance(value, Path):
        return value.name
    if hasattr(value, "fit"):
        return " ".join(repr(value).split())
    if isinstance(value, Mapping) and all(isinstance(each, str | int | float) for each in value.values()):
        return ",".join(f"{key}={each}" for key, each in value.items())
    return str(value) if isinstance(value, str | int | float | list) else f"<{type(value).__name__}>"
