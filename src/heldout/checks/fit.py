"""Whether a model is too simple, too complex or about right, and the remedy that suits."""

import math
from dataclasses import dataclass
from typing import Literal

from heldout.findings import Finding, Rule
from heldout.messages import say
from heldout.metrics.metric import Metric

Fit = Literal["underfit", "good", "overfit"]

WIDE_GAP = 0.25  # of the way from the baseline to a perfect score
CLEARLY_WORSE = 1.1
NEXT_TO_NOTHING = 0.05

OVERFIT = Rule(
    code="overfit",
    severity="info",
    when="The winner scores far better on the rows it was fitted on than on validation rows.",
    message="The winner scores {train:.4g} on its own training rows but {validation:.4g} on validation rows: "
    "part of what it learned is noise. The reported scores already allow for that.",
    remedy="{advice}",
)
UNDERFIT = Rule(
    code="underfit",
    severity="warning",
    when="The winner fits even its own training rows little better than the baseline, or worse than another "
    "model fits rows that it has not seen.",
    message="The winner scores only {train:.4g} even on its own training rows: it is too simple for the pattern, "
    "or the columns say little about the target.",
    remedy="{advice}",
)


def judge_fit(metric: Metric, train: float, validation: float, baseline: float, best: float, tied: bool) -> Fit:
    """From a model's two scores, the baseline's and the best validation score, and whether it ties with that."""
    perfect = metric.perfect
    if not math.isfinite(perfect):  # profit has no ceiling, so the most that was seen stands in
        perfect = max(train, best + abs(best - baseline))
    train, validation, baseline, best = (abs(perfect - value) for value in (train, validation, baseline, best))
    behind = validation > best * (2 if tied else CLEARLY_WORSE)
    if behind and train > CLEARLY_WORSE * best:
        return "underfit"
    memorised = train < NEXT_TO_NOTHING * validation and validation > NEXT_TO_NOTHING * baseline
    if validation - train > WIDE_GAP * baseline or memorised or (behind and train < validation / 2):
        return "overfit"
    return "underfit" if train >= (1 - NEXT_TO_NOTHING) * baseline else "good"


@dataclass(frozen=True)
class Evidence:
    """What the remedy depends on. `improving`: the learning curve still rose at its end."""

    train: float
    validation: float
    improving: bool
    rows_per_column: float
    families_tried: int


def fit_verdict(fit: Fit, evidence: Evidence) -> tuple[str, str, list[Finding]]:
    """The verdict in words, its remedy, and the finding that goes with them."""
    scores, advice = {"train": evidence.train, "validation": evidence.validation}, _remedy(fit, evidence)
    if fit == "good":
        message = say(
            "The winner scores {train:.4g} on its own training rows and {validation:.4g} on validation rows: "
            "no clear sign of underfitting or overfitting.",
            **scores,
        )
        return message, advice, []
    finding = (OVERFIT if fit == "overfit" else UNDERFIT).found(**scores, advice=advice)
    return finding.message, advice, [finding]


def _remedy(fit: Fit, evidence: Evidence) -> str:
    if fit == "underfit":
        return say("Try a more flexible model (--model boosting or --effort thorough), or add more telling columns.")
    if fit == "good" and evidence.families_tried < 2:
        return say("Only one kind of model was tried, and another may do better. Leave out --model to compare them.")
    if fit == "overfit" and evidence.rows_per_column < 10:
        return say("There are many columns for so few rows. Use fewer columns (--select lasso), or add rows.")
    if evidence.improving:
        return say("The score was still improving as rows were added, so more rows should help most.")
    if fit == "good":
        return say("Nothing needs mending. A better score most likely needs more telling columns.")
    return say("Regularise: try a simpler model (--pick simplest) or a stronger penalty (--model ridge).")
