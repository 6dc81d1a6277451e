"""How an option is declared, checked and read from a configuration file."""

import inspect
import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import Field, dataclass, field, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self, TypeVar

from heldout.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class About:
    """What help, the manual and the input check know of an option.

    `kind` is the type of one value as typed on the command line. A tuple as default makes the option repeatable.
    With `objects`, Python callers may pass something richer than that (a frame, an estimator, a mapping).
    """

    help: str
    group: str
    kind: type
    choices: tuple[str, ...]
    low: float | None
    high: float | None
    objects: bool


def option(
    default: Any,
    help: str,
    group: str,
    kind: type = str,
    *,
    choices: tuple[str, ...] = (),
    low: float | None = None,
    high: float | None = None,
    objects: bool = False,
) -> Any:
    """Declare a field of an `Options` class. `low` and `high` are inclusive."""
    return field(default=default, metadata={"about": About(help, group, kind, choices, low, high, objects)})


def flag(name: str) -> str:
    """An option's name as the command line spells it."""
    return "--" + name.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class Options:
    """What every command takes."""

    config: Path | None = option(None, "TOML file whose keys are option names. Options given here win.", "Input", Path)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Check what a caller gave, on top of the configuration file. None means not given."""
        values = {name: value for name, value in given.items() if value is not None}
        if "config" in values:
            values = {**_read_config(Path(values["config"])), **values}
        known = {each.name: each for each in fields(cls)}
        for name in values.keys() - known.keys():
            close = get_close_matches(name, known, 1)
            raise InputError(
                f'There is no option "{name}". ' + (f'Did you mean "{close[0]}"?' if close else "See --help.")
            )
        return cls(**{name: _checked(known[name], value) for name, value in values.items()})

    def changed(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = ((each, getattr(self, each.name)) for each in fields(self))
        return {
            each.name: value
            for each, value in values
            if not (isinstance(value, type(each.default)) and value == each.default)
        }


def takes(options: type[Options]) -> Callable[[Function], Function]:
    """Show a function's `**options` one by one in its signature and docstring."""

    def describe(function: Function) -> Function:
        signature = inspect.signature(function)
        own = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
        rest = [each for each in fields(options) if each.name not in signature.parameters]
        added = [inspect.Parameter(each.name, inspect.Parameter.KEYWORD_ONLY, default=each.default) for each in rest]
        function.__signature__ = signature.replace(parameters=own + added)  # type: ignore[attr-defined]
        lines = [f"{each.name}: {each.metadata['about'].help}" for each in rest]
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *lines])
        return function

    return describe


def _read_config(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the configuration file {path}: {error}. Check --config.") from None
    return {name.replace("-", "_"): value for name, value in values.items()}


def _checked(declared: Field[Any], value: Any) -> Any:
    about, name = declared.metadata["about"], flag(declared.name)
    if not isinstance(declared.default, tuple):
        return _checked_value(name, about, value)
    # A scikit-learn pipeline or ensemble can be iterated, yet it is one value.
    several = isinstance(value, Iterable) and not isinstance(value, str) and not hasattr(value, "fit")
    return tuple(_checked_value(name, about, each) for each in (value if several else [value]))


def _plain(value: Any) -> Any:
    """NumPy's scalars as Python's own, told by their shape so that NumPy need not be loaded."""
    if isinstance(value, Mapping):
        return {_plain(key): _plain(each) for key, each in value.items()}
    return value.item() if getattr(value, "shape", None) == () else value


def _checked_value(name: str, about: About, value: Any) -> Any:
    accepted: dict[type, tuple[Any, str]] = {
        str: (str, "text"),
        bool: (bool, "true or false"),
        int: (numbers.Integral, "a whole number"),
        float: (numbers.Real, "a number"),
        Path: ((str, os.PathLike), "a path"),
    }
    types, wanted = accepted[about.kind]
    value = _plain(value)
    if about.kind is str and type(value) is int and not about.objects:  # a pandas column may be named by a number
        value = str(value)
    if not isinstance(value, types):
        if about.objects:
            return value
        raise InputError(f"{name} takes {wanted}, not {value!r}.")
    value = about.kind(value)
    if about.choices and value not in about.choices:
        raise InputError(f'{name} cannot be "{value}". Choose from: {", ".join(about.choices)}.')
    if about.low is not None and not value >= about.low:
        raise InputError(f"{name} must be at least {about.low:,}, not {value}.")
    if about.high is not None and not value <= about.high:
        raise InputError(f"{name} must be at most {about.high:,}, not {value}.")
    return value


@dataclass(frozen=True, kw_only=True)
class ReportOptions(Options):
    """What every command with a report takes."""

    out: Path | None = option(None, "Folder for the report and the other files.", "Output", Path)
    language: str = option("en", "Language of the report and the summary.", "Output", choices=("en", "ko"))
    seed: int = option(0, "Seed of every random choice.", "Computing", int, low=0, high=2**31 - 1)
