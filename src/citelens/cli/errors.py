"""Show the errors that a user can fix as short messages on standard error, without a traceback."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from citelens.errors import CitelensError
from citelens.io.escapes import printable


@contextmanager
def exit_on_error(as_json: bool = False) -> Iterator[None]:
    """Print the message of a CitelensError or an OSError raised inside, and exit with status 1.

    With `as_json`, an object with the key "error" takes the answer's place on standard output.
    """
    try:
        yield
    except BrokenPipeError:
        raise  # Typer ends quietly when a reader such as `head` closes the pipe.
    except (CitelensError, OSError) as error:
        if as_json:
            print(error_as_json(str(error)))
        else:
            print_error(str(error))
        raise typer.Exit(1) from None


def error_as_json(message: str) -> str:
    """Return the message as one line of JSON."""
    return json.dumps({"error": message})


def print_error(message: str, as_json: bool = False) -> None:
    """Print a message on standard error, with later lines indented and control characters replaced."""
    text = "Error: " + "\n  ".join(map(printable, message.split("\n")))
    print(error_as_json(message) if as_json else text, file=sys.stderr)
