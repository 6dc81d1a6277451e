"""What it takes to repeat a result: versions, seed, a hash of the data and the command."""

import hashlib
import platform
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from heldout.arrays import Record
from heldout.metrics.payoffs import payoff_text
from heldout.options.base import ReportOptions, flag
from heldout.tables.table import Table
from heldout.version import VERSION

# These options say where and how fast a result is made, and change no figure in it.
INCIDENTAL = ("out", "jobs", "cluster", "config")
LIBRARIES = {"numpy": "numpy", "polars": "polars", "scikit-learn": "sklearn", "lightgbm": "lightgbm"}
Spellable = str | int | float | Path


def provenance(
    command: str, tables: Sequence[Table], options: ReportOptions, libraries: Sequence[str] = ("numpy", "polars")
) -> Record:
    digests = [table.digest() for table in tables]
    return {
        "versions": {"heldout": VERSION, "python": platform.python_version(), **versions(libraries)},
        "seed": options.seed,
        "data_hash": digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest(),
        "command": _call(command, tables, options),
    }


def _call(command: str, tables: Sequence[Table], options: ReportOptions) -> str:
    """The shell command, or the Python call where a frame or an estimator has no spelling in a shell."""
    demo = tables[0].origin == "demo"
    command, tables, skip = ("demo", [], ["target"]) if demo else (command, tables, [])
    given = {name: value for name, value in options.changed().items() if name not in (*INCIDENTAL, *skip)}
    values = [each for name, value in given.items() if name != "profit" for each in _several(value)]
    if all(isinstance(each, Spellable) for each in [*values, *(table.origin for table in tables)]):
        paths = [_spelt(table.origin) for table in tables]
        paths = [f"./{path}" if path.startswith("-") else path for path in paths]
        return shlex.join(["heldout", command, *paths, *option_words(options, skip)])
    names = ("table",) if len(tables) == 1 else ("reference", "recent")
    arguments = [_python(table.origin, name) for table, name in zip(tables, names, strict=False)]
    arguments += [f"{name}={_python(value, name)}" for name, value in given.items()]
    return f"heldout.{command}({', '.join(arguments)})"


def _several(value: Any) -> Sequence[Any]:
    return value if isinstance(value, tuple) else [value]


def _python(value: Any, name: str) -> str:
    """A value as Python source. A table in memory is the variable `name`, so that none of its cells shows."""
    if isinstance(value, tuple):
        each = ", ".join(_python(one, name) for one in value)
        return each if len(value) == 1 else f"[{each}]"
    if isinstance(value, Path):
        return repr(_spelt(value))
    if isinstance(value, Spellable) or name == "profit":
        return repr(value)
    return _spelt(value) if _is_estimator(value) else name


def _is_estimator(value: Any) -> bool:
    """A pandas frame with a column "fit" has that attribute too."""
    return callable(getattr(value, "fit", None))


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
        for each in _several(value):
            text = payoff_text(each) if name == "profit" and isinstance(each, Mapping) else _spelt(each)
            yield from (
                [flag(name)]
                if each is True and name != "positive"
                else [f"{flag(name)}={text}"]
                if text.startswith("-")
                else [flag(name), text]
            )


def _spelt(value: Any) -> str:
    if isinstance(value, Path):
        # A report gets forwarded, and must not show a private folder.
        return value.name if value.anchor else value.as_posix()
    if _is_estimator(value):
        return " ".join(repr(value).split())
    return str(value) if isinstance(value, Spellable) else f"<{type(value).__name__}>"
