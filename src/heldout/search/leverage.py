"""Leave-one-out for least squares from one fit: a row's held-out residual is its residual over (1 - leverage)."""

import time

import numpy as np

from heldout.models.candidates import Candidate
from heldout.models.families import AS_GIVEN
from heldout.models.linear import whitened
from heldout.search.plan import FINAL
from heldout.search.trial import Job, Trial, run_job
from heldout.search.workbench import Workbench

MOST_LEVELS = 90  # fewer than one-hot encoding would ever merge
NEARLY_ONE = 1 - 1e-6


def is_exact(workbench: Workbench, candidate: Candidate) -> bool:
    """Whether nothing that is learned besides the coefficients can change with the row that is left out."""
    sample = workbench.sample
    if sample.task != "regression" or candidate.family.design is None or candidate.log_target or candidate.without:
        return False
    if sample.weight is not None and not sample.weight.all():
        return False
    if candidate.family.name == "baseline":
        return True
    few_levels = sample.kinds.levels.max(initial=0) <= MOST_LEVELS and sample.kinds.levels.sum() <= 1000
    return candidate.recipe == AS_GIVEN and few_levels and not np.isnan(sample.matrix).any()


def run_by_leverage(workbench: Workbench, job: Job) -> Trial:
    """The trial that refitting would give. Rows of one group, or copies of one row, are left out together."""
    started, candidate = time.time(), job.candidate
    sample = workbench.prepared(candidate, FINAL, 0)[1]
    assert candidate.family.design is not None
    terms = candidate.family.design(sample, candidate.family.complete(candidate.settings))
    root = np.sqrt(sample.relative_weight)
    directions = np.column_stack([root, whitened(terms, sample.weight)[0] * root[:, None]]) / np.sqrt(len(root))
    centred = (sample.truth - np.average(sample.truth, weights=sample.weight)) * root
    residual = centred - directions @ (directions.T @ centred)

    units = sample.layout.units()
    order, sizes = np.argsort(units, kind="stable"), np.bincount(units)
    ends = np.cumsum(sizes)
    leverage = np.einsum("ij,ij->i", directions, directions)
    held_out = residual / np.maximum(1 - leverage, 1 - NEARLY_ONE)
    # A row that alone fixes a coefficient, such as the only one of its category, has no shortcut.
    refit = set(units[leverage > NEARLY_ONE].tolist())
    for unit in np.flatnonzero(sizes > 1).tolist():
        rows = order[ends[unit] - sizes[unit] : ends[unit]]
        block = directions[rows]
        overlap = block.T @ block
        if np.linalg.eigvalsh(overlap)[-1] > NEARLY_ONE:
            refit.add(unit)
        else:
            rest = np.eye(len(overlap)) - overlap
            held_out[rows] = residual[rows] + block @ np.linalg.solve(rest, block.T @ residual[rows])
    score = (sample.truth - held_out / root)[order]
    for unit in sorted(refit):
        trial = run_job(workbench, Job(candidate, job.series, range(unit, unit + 1), deadline=job.deadline))
        if trial.error:
            return trial
        score[ends[unit] - sizes[unit] : ends[unit]] = trial.score
    train = workbench.objective.metric.value(workbench.objective.at(sample.truth - residual / root))
    return Trial(score, train, time.time() - started)
