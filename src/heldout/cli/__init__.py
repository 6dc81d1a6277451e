"""The command line: options in, exit code out."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import NoReturn

FAULT = 3  # Python's own 1 would read as an unmet --require
INTERRUPTED = 130


def main() -> NoReturn:
    """Run the command in `sys.argv` and end the process."""
    gc.set_threshold(1_000_000, 50)  # imports make many objects and no garbage
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # fits run side by side, and its idle threads would spin
    sys.stdout, sys.stderr = (each or io.TextIOWrapper(io.BytesIO()) for each in (sys.stdout, sys.stderr))  # if closed
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a column's name may not fit the terminal's encoding
    try:
        with _fitting_ahead() if sys.argv[1:2] in (["run"], ["demo"]) else nullcontext():
            from heldout.cli.app import execute

            code = execute(sys.argv[1:])
    except KeyboardInterrupt:
        code = INTERRUPTED
        print("Interrupted. The same command takes up a run where it stopped.", file=sys.stderr)
    except Exception as error:
        code = FAULT
        sys.excepthook(type(error), error, error.__traceback__)
        print("This is a fault in heldout. Please report it with the lines above.", file=sys.stderr)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    # Every file is closed. A normal exit would take apart a thousand modules, and wait for interrupted fits.
    os._exit(code)


@contextmanager
def _fitting_ahead() -> Iterator[None]:
    """Another core imports what fits need, while this one reads the options and the table."""
    from heldout.cli.shortcuts import light_imports
    from heldout.search.forks import Forks

    Forks.prepare(lambda: light_imports("pandas"))
    try:
        yield
    finally:
        Forks.dismiss()
