"""Rules for choosing a threshold, searched exactly. Positive means score >= threshold; infinity flags nobody."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from heldout.arrays import Array, Floats
from heldout.errors import InputError
from heldout.metrics.formulas import payoff_of
from heldout.metrics.predictions import Predictions, Sampling
from heldout.metrics.ranking import distinct, run_starts, spaced
from heldout.metrics.resampling import draw_units, pooled_units

SEARCHES = ("youden", "closest", "f1", "profit")
FLOORS = ("recall", "specificity", "precision")
DRAWS, UNITS, GRID = 200, 300, 300


@dataclass(frozen=True)
class ThresholdRule:
    """`kind` is a search, a floor or "fixed". `level` is the floor or the fixed threshold."""

    kind: str
    level: float = math.nan

    @property
    def name(self) -> str:
        return f"{self.kind}>={self.level:g}" if self.kind in FLOORS else self.kind


def parse_rule(value: Any, has_payoffs: bool, default: Any = "youden") -> ThresholdRule:
    """Read --threshold. When it is not given, payoffs mean "profit"."""
    if value is None:
        value = "profit" if has_payoffs else default
    text = str(value).replace(" ", "").lower()
    if text == "profit" and not has_payoffs:
        raise InputError("--threshold profit needs payoffs. Give them like this: --profit tp=0,fp=-1,fn=-5,tn=0.")
    if text in SEARCHES:
        return ThresholdRule(text)
    floor = re.fullmatch(rf"({'|'.join(FLOORS)})>=(.+)", text.replace("sensitivity", "recall"))
    level = finite_number(floor[2] if floor else text)
    if level is None:
        raise InputError(
            f'--threshold cannot be "{value}". Give a number, one of {", ".join(SEARCHES)}, '
            f"or a floor on {', '.join(FLOORS)} in quotes, such as 'recall>=0.9'."
        )
    if floor and not 0 < level <= 1:
        raise InputError(f'The floor in --threshold "{value}" must be above 0 and at most 1, such as 0.9.')
    return ThresholdRule(floor[1] if floor else "fixed", level)


def finite_number(text: Any) -> float | None:
    """The number that an option's text spells, if it spells one."""
    try:
        value = float(text)
    except (TypeError, ValueError):
        return None
    return value if math.isfinite(value) else None


@dataclass(frozen=True)
class Sweep:
    """Running totals as the threshold falls, along the last axis: the first flags nobody and the last everybody."""

    tp: Array
    fp: Array
    payoff: Any = None

    @property
    def reported(self) -> tuple[str, ...]:
        """The measures that a threshold's record holds."""
        return (*FLOORS, "f1", "youden", *(() if self.payoff is None else ("profit",)))

    @np.errstate(all="ignore")
    def measure(self, name: str) -> Floats:
        """A rate, or what a search maximises, at every threshold."""
        tp, fp, positives, negatives = self.tp, self.fp, self.tp[..., -1:], self.fp[..., -1:]
        measures = {
            "recall": lambda: tp / positives,
            "specificity": lambda: 1 - fp / negatives,
            "precision": lambda: tp / (tp + fp),
            "f1": lambda: 2 * tp / (tp + fp + positives),
            "youden": lambda: tp / positives - fp / negatives,
            "closest": lambda: -((1 - tp / positives) ** 2) - (fp / negatives) ** 2,
            "profit": lambda: self.payoff / (positives + negatives),
        }
        return measures[name]()  # type: ignore[no-untyped-call]

    def best(self, rule: ThresholdRule) -> Any:
        """The position that the rule picks. Of equally good thresholds, the highest; 0 when none will do."""
        merit = self.measure(rule.kind)
        if rule.kind in FLOORS:
            merit = np.where(merit >= rule.level - 1e-12, -self.fp if rule.kind == "recall" else self.tp, np.nan)
        merit = np.where(np.isnan(merit), -np.inf, merit)
        top = merit.max(-1, keepdims=True)
        return (merit >= top - 1e-12 * np.abs(top)).argmax(-1)


def _stakes(predictions: Predictions) -> tuple[Floats, Floats]:
    """Each row's weighted payoff when left alone, and what flagging it adds."""
    weight = 1 if predictions.weight is None else predictions.weight
    alone = payoff_of(predictions, slice(None), 0) * weight
    return alone, payoff_of(predictions, slice(None), 1) * weight - alone


def sweep(predictions: Predictions, thresholds: Floats) -> Sweep:
    """Exact totals at falling thresholds, the last of which must flag every row."""
    tp, fp = predictions.ranking.flagged(thresholds, predictions.weight)
    if not _own_payoffs(predictions):
        return _priced(tp, fp, predictions.payoffs)
    alone, added = _stakes(predictions)
    return Sweep(tp, fp, alone.sum() + np.add(*predictions.ranking.flagged(thresholds, added)))


def _own_payoffs(predictions: Predictions) -> bool:
    return predictions.payoffs is not None and predictions.payoffs.ndim == 3


def _priced(tp: Array, fp: Array, payoffs: Floats | None) -> Sweep:
    if payoffs is None:
        return Sweep(tp, fp)
    (if_tn, if_fp), (if_fn, if_tp) = payoffs
    return Sweep(tp, fp, if_tp * tp + if_fp * fp + if_fn * (tp[..., -1:] - tp) + if_tn * (fp[..., -1:] - fp))


def falling(ascending: Floats) -> Floats:
    """Thresholds in a sweep's order, between the one that flags nobody and the one that flags everybody."""
    return np.concatenate([[np.inf], ascending[::-1], [-np.inf]])


def _candidates(predictions: Predictions, rule: ThresholdRule) -> Floats:
    """Lowering the threshold can only help where it takes in a row worth flagging, so only those scores can win."""
    ranking, payoffs = predictions.ranking, predictions.payoffs
    if rule.kind == "profit" and (payoffs[..., 0, 1] > payoffs[..., 0, 0]).any():
        return ranking.ordered[run_starts(ranking.ordered)]
    return ranking.levels


def searchable(predictions: Predictions) -> bool:
    """Whether both classes occur, without which there is nothing to trade off."""
    return 0 < len(predictions.ranking.hits) < len(predictions.truth)


def best_threshold(predictions: Predictions, rule: ThresholdRule) -> float:
    """The lowest score to flag, or infinity when it is best to flag nobody. With one class only, 0.5."""
    if rule.kind == "fixed":
        return rule.level
    if not searchable(predictions):
        return 0.5
    thresholds = falling(_candidates(predictions, rule))
    return float(max(thresholds[sweep(predictions, thresholds).best(rule)], predictions.ranking.ordered[0]))


def break_even(payoffs: Floats) -> float | None:
    """The probability above which flagging pays, if one such probability holds for all rows."""
    if payoffs.ndim == 3:
        return None
    (if_tn, if_fp), (if_fn, if_tp) = payoffs
    risk, reward = if_tn - if_fp, if_tp - if_fn
    return float(risk / (risk + reward)) if min(risk, reward) >= 0 and risk + reward > 0 else None


@dataclass(frozen=True)
class Stability:
    """Where a rule's threshold falls in 95% of resamples, and how it does on the rows that each one left out."""

    low: float
    high: float
    out_of_bag: dict[str, float]


def stability(
    predictions: Predictions, chosen: Sequence[tuple[ThresholdRule, float]], sampling: Sampling, seed: int
) -> list[Stability]:
    """Choose again in each resample, among a few hundred thresholds that include the `chosen` ones."""
    rng, ranking = np.random.default_rng(seed), predictions.ranking
    edges = distinct(spaced(ranking.hits, GRID), [value for _, value in chosen if math.isfinite(value)])
    size = len(predictions.truth)
    if sampling.independent and predictions.weight is None and not _own_payoffs(predictions) and size > UNITS:
        by_unit, length = _dealt_to_units(predictions, edges, rng), 1
    else:
        units, length = pooled_units(size, sampling, UNITS, rng)
        by_unit = _totals_by_unit(predictions, edges, units)
    tables = [each for each in (by_unit.tp, by_unit.fp, by_unit.payoff) if each is not None]
    counts = draw_units(len(by_unit.tp), length, DRAWS, rng)
    inside, outside = (Sweep(*(bag @ table for table in tables)) for bag in (counts, (counts == 0).astype(float)))
    usable = np.flatnonzero((inside.tp[:, -1] > 0) & (inside.fp[:, -1] > 0))
    measures = {name: outside.measure(name) for name in outside.reported}
    thresholds, results = np.maximum(falling(edges), ranking.ordered[0]), []
    for rule, value in chosen:
        picks = inside.best(rule)[usable]
        low, high = np.sort(thresholds[picks])[[len(picks) // 40, -1 - len(picks) // 40]]
        left_out = {name: _mean(values[usable, picks]) for name, values in measures.items()}
        results.append(Stability(min(low, value), max(high, value), left_out))
    return results


def _dealt_to_units(predictions: Predictions, edges: Floats, rng: np.random.Generator) -> Sweep:
    """Rows that differ only in class and score can be dealt out by their counts, without visiting each."""
    cells = np.diff(predictions.ranking.flagged(falling(edges)), prepend=0)
    tp, fp = rng.multinomial(cells, np.full(UNITS, 1 / UNITS)).cumsum(1, dtype=float)
    return _priced(tp.T, fp.T, predictions.payoffs)


def _totals_by_unit(predictions: Predictions, edges: Floats, units: Array) -> Sweep:
    """A sweep for each unit. A resample's sweep is then a weighted sum of them."""
    width, size = len(edges) + 2, int(units.max()) + 1
    cells = units.astype(np.intp) * width + (width - 1 - edges.searchsorted(predictions.score, "right"))

    def running(weight: Floats | None, rows: Any = slice(None)) -> Floats:
        weight = None if weight is None else weight[rows]
        return np.bincount(cells[rows], weight, size * width).reshape(size, width).cumsum(1, dtype=float)

    positive = predictions.ranking.positive
    tp, fp = running(predictions.weight, positive), running(predictions.weight, ~positive)
    if not _own_payoffs(predictions):
        return _priced(tp, fp, predictions.payoffs)
    alone, added = _stakes(predictions)
    return Sweep(tp, fp, np.bincount(units, alone, size)[:, None] + running(added))


def _mean(values: Floats) -> float:
    defined = values[np.isfinite(values)]
    return float(defined.mean()) if len(defined) else math.nan
