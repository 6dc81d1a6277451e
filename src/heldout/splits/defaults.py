"""How many fits a table gets when the user does not say."""

from typing import NamedTuple


class Plan(NamedTuple):
    """From this many training rows on: the folds (1 is a holdout) and how often they are drawn."""

    rows: int
    folds: int
    repeats: int


# Small tables need repeats to steady their scores. Large ones are steady already, and each fit is dear.
PLANS = {
    "quick": (Plan(0, 5, 2), Plan(200, 5, 1), Plan(2_000, 3, 1), Plan(50_000, 1, 1)),
    "standard": (Plan(0, 5, 3), Plan(150, 5, 2), Plan(500, 5, 1), Plan(50_000, 3, 1), Plan(300_000, 1, 1)),
    "thorough": (Plan(0, 5, 5), Plan(150, 5, 3), Plan(500, 5, 2), Plan(1_500, 5, 1), Plan(300_000, 3, 1)),
}


FEW_GROUPS = 200


def plan_for(rows: int, effort: str, groups: int | None = None) -> Plan:
    """More rows of the same few groups do not steady a score, so such a table keeps the next larger number of folds."""
    plans = [plan for plan in PLANS[effort] if plan.rows <= rows]
    if groups is not None and groups < FEW_GROUPS:
        return plans[-1]._replace(folds=plans[-2:][0].folds)
    return plans[-1]
