"""How a request can end without its answer."""

from typing import Any

from citelens.errors import CitelensError


class UnavailableError(Exception):
    """The service does not have the thing, and says so."""


class FailedError(Exception):
    """No answer came. From a reader, it asks for another attempt; from the client, none is left."""


class DoubtfulError(FailedError):
    """The reply may be cut short. It is believed once it has come back the same several times."""

    def __init__(self, cause: str, value: Any) -> None:
        super().__init__(cause)
        self.value = value


class StoppedError(CitelensError):
    """No further request may be sent: a block, a refused key, or a spent budget."""
