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

# What scikit-learn takes from these modules as it is imported. Any other name brings in the real module.
DEFERRED = {
    "scipy.stats": ("chi2", "gmean", "rankdata", "spearmanr"),
    "scipy.optimize": ("linear_sum_assignment", "linprog", "minimize"),
    "scipy.optimize._linesearch": ("line_search_wolfe1", "line_search_wolfe2", "scalar_search_wolfe1"),
    "scipy.integrate": ("trapezoid",),
    "scipy.interpolate": ("BSpline",),
    "scipy.spatial": ("distance",),
    "numpy.f2py": (),
}
_LOADING = threading.RLock()


@contextmanager
def light_imports(*hidden: str) -> Iterator[None]:
    """Import parts of SciPy and NumPy only when they are used, and let these optional packages seem not installed."""
    if "scipy" not in sys.modules:
        sys.modules.update({name: _DeferredModule(name) for name in DEFERRED})
        vars(import_module("numpy"))["f2py"] = sys.modules["numpy.f2py"]  # SciPy copies every name in NumPy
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


class _DeferredModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name == "__path__" or name in DEFERRED[self.__name__]:
            return _DeferredName(self.__name__, name)
        if name.startswith("__"):  # tools that look through every module must not cause the import
            raise AttributeError(name)
        return _real(self.__name__, name)


def _real(module: str, name: str) -> Any:
    """The real modules import one another, so every stand-in makes way at once, and one thread loads at a time."""
    with _LOADING:
        for each in DEFERRED:
            if isinstance(sys.modules.get(each), _DeferredModule):
                del sys.modules[each]
        return getattr(import_module(module), name)


class _DeferredName:
    def __init__(self, module: str, name: str) -> None:
        self._find = partial(_real, module, name)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._find()(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._find(), name)

    def __iter__(self) -> Any:
        return iter(self._find())
