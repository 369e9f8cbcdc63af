"""Show the errors that a user can fix as short messages on standard error, without a traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from citelens.errors import CitelensError
from citelens.io.escapes import printable


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Print the message of a CitelensError or an OSError raised inside, and exit with status 1."""
    try:
        yield
    except BrokenPipeError:
        raise  # Typer ends quietly when a reader such as `head` closes the pipe.
    except (CitelensError, OSError) as error:
        print_error(str(error))
        raise typer.Exit(1) from None


def print_error(message: str) -> None:
    """Print a message on standard error, with later lines indented and control characters replaced."""
    print("Error: " + "\n  ".join(map(printable, message.split("\n"))), file=sys.stderr)
