"""End a command in good order, and without a traceback, on Ctrl-C or `kill`."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

INTERRUPTED = "Interrupted. What is finished is kept; run the same command to go on."


@contextmanager
def interruptible() -> Iterator[None]:
    """Turn SIGINT, SIGTERM and SIGHUP into `KeyboardInterrupt`, and that into one line and an exit status.

    A signal that is ignored, as under `nohup`, stays so.
    """
    received: list[int] = []

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    previous = {
        number: signal.signal(number, interrupt)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    except BaseException:  # a library that is interrupted while it loads raises another error
        if not received:
            raise
        with suppress(OSError):  # after SIGHUP there is no terminal
            print(INTERRUPTED, file=sys.stderr)
        sys.exit(128 + received[0])
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
