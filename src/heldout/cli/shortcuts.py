"""Imports that scikit-learn and LightGBM make and a command never uses. They would be half the time of a small run.

Only the command line takes these shortcuts: it owns its process, and no user's code runs in it.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

STATS = "scipy.stats"
# What scikit-learn takes from scipy.stats as it is imported. Any other name brings in the real module.
DEFERRED = frozenset({"__path__", "chi2", "gmean", "rankdata", "spearmanr"})


@contextmanager
def light_imports(*hidden: str) -> Iterator[None]:
    """Put off importing scipy.stats until it is used, and let these optional packages seem not to be installed."""
    sys.modules.setdefault(STATS, _DeferredStats())
    finder = _Hiding(hidden)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


class _Hiding:
    def __init__(self, hidden: tuple[str, ...]) -> None:
        self.hidden = hidden

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self.hidden:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


class _DeferredStats(ModuleType):
    def __init__(self) -> None:
        super().__init__(STATS)
        self._lock = threading.Lock()

    def __getattr__(self, name: str) -> Any:
        if name in DEFERRED:
            return _DeferredName(self, name)
        if name.startswith("__"):  # tools that look through every module must not cause the import
            raise AttributeError(name)
        return self.real(name)

    def real(self, name: str) -> Any:
        with self._lock:
            if sys.modules.get(STATS) is self:
                del sys.modules[STATS]
        return getattr(import_module(STATS), name)


class _DeferredName:
    def __init__(self, module: _DeferredStats, name: str) -> None:
        self._find = partial(module.real, name)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._find()(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._find(), name)

    def __iter__(self) -> Any:
        return iter(self._find())
