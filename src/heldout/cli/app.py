"""Arguments in, exit code out."""

import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from heldout.cli.commands import COMMANDS
from heldout.cli.display import tell
from heldout.errors import InputError
from heldout.version import VERSION

BAD_INPUT = 2
PIPE_CLOSED = 141  # what a shell reports for any other program whose reader has gone

HELP = """Which model, how good it really is, where to set the threshold, and what could make that untrue.

    heldout demo
    heldout run churn.csv --target Churn
    heldout run --help
"""


def build_app() -> App:
    app = App(
        name="heldout",
        help=HELP,
        version=VERSION,
        help_format="plaintext",
        default_parameter=Parameter(negative=(), json_list=False),  # a column may be named [1]
        print_error=False,
        exit_on_error=False,
        suppress_keyboard_interrupt=False,
        result_action="return_int_as_exit_code_else_zero",
    )
    for position, command in enumerate(COMMANDS):
        app.command(command, sort_key=position)
    app.register_install_completion_command()
    return app


def execute(arguments: Sequence[str]) -> int:
    try:
        code = build_app()(arguments)
        sys.stdout.flush()
        return code
    except BrokenPipeError:
        return PIPE_CLOSED
    except SystemExit as stop:  # Rich answers a closed pipe with exit code 1, which here means an unmet --require
        if isinstance(stop.__context__, BrokenPipeError):
            return PIPE_CLOSED
        raise
    except CycloptsError as error:
        tell(f"Error: {error} See --help.")
    except InputError as error:
        tell(f"Error: {error}")
    except OSError as error:
        tell(f"Error: {error}. Check the paths, their permissions and the free space.")
    except MemoryError:
        tell("Error: The memory ran out. Use fewer --jobs, fewer rows or columns, or a machine with more.")
    return BAD_INPUT
