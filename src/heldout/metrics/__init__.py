"""Metrics, curves, thresholds, intervals and paired tests, in NumPy alone.

Each metric's key is a function here, such as `roc_auc(truth, score, weight=None)`.

>>> from heldout import metrics
>>> metrics.roc_auc([1, 1, 0, 0], [0.9, 0.1, 0.1, 0.1])
0.75
"""

from importlib import import_module
from typing import Any

from heldout.metrics.records import METRICS

_HELPERS = ("confusion", "f_beta", "interval", "threshold_counts")


def __getattr__(name: str) -> Any:
    """Make each function from its record on first use."""
    if name == "__all__":
        return [*METRICS, *_HELPERS]
    if name not in METRICS and name not in _HELPERS:
        raise AttributeError(f"module 'heldout.metrics' has no attribute {name!r}")
    plain = import_module("heldout.metrics.plain")
    globals()[name] = getattr(plain, name) if name in _HELPERS else plain.plain_function(METRICS[name])
    return globals()[name]


def __dir__() -> list[str]:
    return __getattr__("__all__")
