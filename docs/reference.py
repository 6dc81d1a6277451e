"""Write the manual's reference pages from the code's own records: python docs/reference.py"""

import pkgutil
from dataclasses import fields
from importlib import import_module
from pathlib import Path

import heldout
from heldout.findings import SEVERITIES, Rule
from heldout.metrics.records import METRICS
from heldout.models.families import FAMILIES
from heldout.options.base import flag
from heldout.options.exploring import DriftOptions, ExploreOptions
from heldout.options.judging import ScoreOptions
from heldout.options.predicting import PredictOptions
from heldout.options.running import RunOptions

MARK = "<!-- Written by docs/reference.py from the records in the code. -->"
COMMANDS = {
    "run": RunOptions,
    "score": ScoreOptions,
    "predict": PredictOptions,
    "explore": ExploreOptions,
    "drift": DriftOptions,
}


def table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


def page(title, *blocks):
    return "\n\n".join([f"# {title}", MARK, *blocks]) + "\n"


def options():
    groups = {}
    for command, record in COMMANDS.items():
        for field in fields(record):
            groups.setdefault(field.metadata["about"].group, {}).setdefault(option_cells(field), []).append(command)
    blocks = [
        f"## {group}\n\n"
        + table(
            ["Option", "Meaning", "Default", "Commands"],
            [[*cells, ", ".join(commands)] for cells, commands in rows.items()],
        )
        for group, rows in groups.items()
    ]
    intro = (
        "Each option has one name in three places: `--test-size 0.3` on the command line,\n"
        "`test_size=0.3` in Python and `test-size = 0.3` in a `--config` file.\n"
        "One marked ... may be repeated, or given a list. `demo` takes the options of `run`."
    )
    return page("Options", intro, *blocks)


def option_cells(field):
    about = field.metadata["about"]
    choices = f" One of {', '.join(f'`{each}`' for each in about.choices)}." if about.choices else ""
    default = "" if field.default is None or field.default is False or field.default == () else f"`{field.default}`"
    return f"`{flag(field.name)}`" + " ..." * isinstance(field.default, tuple), about.help + choices, default


def metrics():
    better = {True: "higher", False: "lower", None: "neither"}
    rows = [
        [f"`{each.key}`", each.title, ", ".join(each.tasks), each.needs, better[each.higher_is_better], each.meaning]
        for each in METRICS.values()
    ]
    intro = "Each key is a value of `--metric` and a function in `heldout.metrics`. See [conventions](metrics.md)."
    return page("Every metric", intro, table(["Key", "Name", "Tasks", "Needs", "Better", "Meaning"], rows))


def families():
    blocks = []
    for family in FAMILIES.values():
        rows = [
            [f"`{name}`", each.meaning, "by the data" if each.default is None else f"{each.default:g}"]
            for name, each in family.settings.items()
        ]
        blocks += [
            f"## `{family.name}`",
            family.about,
            *([table(["Setting", "Meaning", "Unless searched"], rows)] if rows else []),
        ]
    intro = "Simplest first. Fix a setting with `--model polynomial:degree=2`. See [the search](models.md)."
    return page("Every model family", intro, *blocks)


def rules():
    """Every rule at the top level of a module, alone or inside a tuple of records."""
    names = (each.name for each in pkgutil.walk_packages(heldout.__path__, "heldout."))
    values = [value for name in names if not name.endswith("__main__") for value in vars(import_module(name)).values()]
    values += [each for value in values if isinstance(value, tuple) for each in value]
    values += [
        each.rule
        for each in values
        if not isinstance(each, type) and "rule" in getattr(each, "__dataclass_fields__", ())
    ]
    return sorted({each for each in values if isinstance(each, Rule)}, key=lambda rule: (rule.code, rule.when))


def findings():
    every = rules()
    blocks = [
        f"## {severity.title()}\n\n"
        + table(["Code", "Raised when"], [[f"`{each.code}`", each.when] for each in every if each.severity == severity])
        for severity in SEVERITIES
    ]
    intro = (
        "A finding has a `code`, a `severity`, the `columns` it concerns, its `evidence`, a `message` and a `remedy`.\n"
        "Results list them worst first. Match on the code: the wording may change."
    )
    return page("Findings by code", intro, *blocks)


PAGES = {"options.md": options, "metric-list.md": metrics, "model-list.md": families, "findings.md": findings}

if __name__ == "__main__":
    for name, write in PAGES.items():
        Path(__file__).with_name(name).write_text(write(), "utf-8")
