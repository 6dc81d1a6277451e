"""How a workflow says where it is. Silent unless someone listens, as the command line does."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol


class Listener(Protocol):
    def progress(self, stage: str, done: int, total: int) -> None: ...

    def notify(self, message: str) -> None: ...


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def progress(stage: str, done: int = 0, total: int = 0) -> None:
    """`done` of the stage's `total` steps are finished. A total of 0 means that it is not known."""
    if listener := _listener.get():
        listener.progress(stage, done, total)


def notify(message: str) -> None:
    """Something the user should read now rather than in the result."""
    if listener := _listener.get():
        listener.notify(message)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
