"""Progress and messages on standard error. Rich is imported only where a terminal or a summary needs it."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from heldout.workflows.progress import listening

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def tell(message: str) -> None:
    print(harmless(message), file=sys.stderr)


def console_for(stream: TextIO) -> "Console":
    from rich.console import Console

    return Console(file=stream, markup=False, emoji=False, highlight=False)


@contextmanager
def showing_progress(bar: bool = True) -> Iterator[None]:
    """A bar on a terminal; elsewhere only the messages."""
    listener = _Listener(bar and sys.stderr.isatty())
    try:
        with listening(listener):
            yield
    finally:
        if listener.bar:
            listener.bar.stop()


class _Listener:
    def __init__(self, draws: bool) -> None:
        self.draws = draws
        self.bar: Progress | None = None

    def progress(self, stage: str, done: int, total: int) -> None:
        if not self.draws:
            return
        bar = self.bar = self.bar or _start_bar()
        stage = harmless(stage)
        if bar.tasks and bar.tasks[0].description != stage:
            bar.remove_task(bar.task_ids[0])
        if not bar.tasks:
            bar.add_task(stage, total=None)
        bar.update(bar.task_ids[0], completed=done, total=total or None)

    def notify(self, message: str) -> None:
        tell(message)  # a running bar moves what is written to standard error above itself


def _start_bar() -> "Progress":
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=console_for(sys.stderr), transient=True, redirect_stdout=False)
    bar.start()
    return bar
