"""End a command in good order, and without a traceback, on Ctrl-C or `kill`."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

INTERRUPTED = "Interrupted. Finished work is saved; run the same command to go on."


@contextmanager
def interruptible() -> Iterator[None]:
    """Turn SIGINT, SIGTERM and SIGHUP into `KeyboardInterrupt`, and that into one line and an exit status.

    A signal that is ignored, as under `nohup`, stays so.
    """
    received: list[int] = []

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    previous_handlers = {
        number: signal.signal(number, interrupt)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    except BaseException:  # A library that is interrupted while it loads raises another exception.
        if not received:
            raise
        with suppress(OSError):  # After SIGHUP there is no terminal.
            print(INTERRUPTED, file=sys.stderr)
        sys.exit(128 + received[0])  # Shells report an end by a signal in this way.
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)
