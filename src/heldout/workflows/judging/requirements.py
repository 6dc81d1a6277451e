"""--require: conditions that a pipeline can stop on."""

import operator
import re
from dataclasses import dataclass

from heldout.arrays import Record, Task
from heldout.errors import InputError
from heldout.messages import say
from heldout.metrics.records import METRICS, find_metric
from heldout.metrics.thresholds import finite_number
from heldout.options.judging import JudgeOptions

SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


@dataclass(frozen=True)
class Requirement:
    """`end` is the part of the metric's estimate that is tested: value, low or high."""

    text: str
    metric: str
    end: str
    sign: str
    bound: float


def parse_requirement(text: str) -> Requirement:
    compact = "".join(text.split()).lower()
    parts = re.fullmatch(r"(\w+)(?:\.(low|high))?(>=|<=|>|<)(.+)", compact)
    bound = finite_number(parts[4]) if parts else None
    if parts is None or bound is None:
        raise InputError(
            f"Cannot read --require \"{text}\". Write it in quotes, like 'roc_auc>=0.8', "
            "or 'roc_auc.low>=0.8' and 'rmse.high<=3' to test the worse end of the interval."
        )
    return Requirement(compact, parts[1], parts[2] or "value", parts[3], bound)


def check_requirement(text: str, task: Task, has_payoffs: bool) -> None:
    metric = find_metric(parse_requirement(text).metric, task)
    if metric.needs_payoffs and not has_payoffs:
        raise InputError(f'--require "{text}" needs payoffs. Give them with --profit.')


def requirements(options: JudgeOptions, metrics: Record | None) -> list[Record]:
    """Test each requirement against the estimates. One that cannot be tested is not met."""
    return [_tested(parse_requirement(text), metrics or {}) for text in options.require]


def _tested(requirement: Requirement, metrics: Record) -> Record:
    found = metrics.get(requirement.metric, {})
    observed, text = found.get(requirement.end), requirement.text
    met = observed is not None and bool(SIGNS[requirement.sign](observed, requirement.bound))
    if observed is None:
        cause = found.get("reason") or found.get("note")
        cause = cause or say("{title} was not measured on test rows.", title=METRICS[requirement.metric].title)
        message = say("{requirement} is not met, because it cannot be tested. {cause}", requirement=text, cause=cause)
    elif met:
        message = say("{requirement} is met: the figure is {observed:.6g}.", requirement=text, observed=observed)
    else:
        message = say("{requirement} is not met: the figure is {observed:.6g}.", requirement=text, observed=observed)
    facts = {"metric": requirement.metric, "bound": requirement.bound, "observed": observed}
    return {"requirement": text, **facts, "met": met, "message": message}
