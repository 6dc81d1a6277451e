"""Which model, how good it really is, where to set the threshold, and what could make that untrue."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from heldout.errors import InputError
from heldout.version import VERSION

if TYPE_CHECKING:
    from heldout import metrics, splits
    from heldout.workflows.demo import demo
    from heldout.workflows.drift import drift
    from heldout.workflows.explore import explore
    from heldout.workflows.model import Model, load
    from heldout.workflows.predict import predict
    from heldout.workflows.result import Result
    from heldout.workflows.run import run
    from heldout.workflows.score import score
    from heldout.workflows.study import Study

__version__ = VERSION
__all__ = [
    "InputError",
    "Model",
    "Result",
    "Study",
    "demo",
    "drift",
    "explore",
    "load",
    "metrics",
    "predict",
    "run",
    "score",
    "splits",
]


def __getattr__(name: str) -> Any:
    """Import each name on first use, so that nobody pays for a command they do not call."""
    if name in ("metrics", "splits"):
        return import_module(f"heldout.{name}")
    if name in __all__:
        home = "model" if name == "load" else name.lower()
        return getattr(import_module(f"heldout.workflows.{home}"), name)
    raise AttributeError(f"module 'heldout' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
