"""An options record -> the parameters of a Cyclopts command."""

import inspect
from collections.abc import Callable, Container
from dataclasses import Field, fields
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter

from heldout.options.base import Function, Options

# Help shows the groups in this order; any other comes after them.
ORDER = ("Target", "Columns", "Splitting", "Models", "Preparing", "Deciding", "Judging", "Output", "Input", "Reading")
GROUPS = {name: Group(name, sort_key=position) for position, name in enumerate(ORDER)}
VALUE_NAMES = {str: "TEXT", int: "N", float: "NUMBER", Path: "PATH"}


def options_of(record: type[Options], without: Container[str] = ()) -> Callable[[Function], Function]:
    """Spell out a command's `**given`. Only what the user typed reaches it, so a configuration file keeps its say."""

    def declare(command: Function) -> Function:
        own = [each for each in inspect.signature(command).parameters.values() if each.kind is not each.VAR_KEYWORD]
        declared = {each.name: each for each in fields(record)}
        # A command's own options come before those it shares.
        names = dict.fromkeys(name for each in record.__mro__ for name in inspect.get_annotations(each))
        added = [_parameter(declared[name]) for name in names if name not in without]
        command.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
        return command

    return declare


def _parameter(declared: Field[Any]) -> inspect.Parameter:
    about, repeatable = declared.metadata["about"], isinstance(declared.default, tuple)
    kind: Any = Literal[about.choices] if about.choices else about.kind
    described = Parameter(
        help=about.help + (" Repeatable." if repeatable else ""),
        group=GROUPS.get(about.group, about.group),
        metavar="CHOICE" if about.choices else VALUE_NAMES.get(about.kind),
        show_default=not repeatable and declared.default is not None and about.kind is not bool,
    )
    annotation = Annotated[list[kind] if repeatable else kind, described]  # type: ignore[valid-type]
    return inspect.Parameter(
        declared.name, inspect.Parameter.KEYWORD_ONLY, default=declared.default, annotation=annotation
    )
