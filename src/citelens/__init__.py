"""Forecast citations and find similar papers, from their full text. `Lens` is the Python API."""

from typing import TYPE_CHECKING, Any

from citelens.errors import CitelensError

if TYPE_CHECKING:
    from citelens.query.lens import Lens

__all__ = ["CitelensError", "Lens"]


def __getattr__(name: str) -> Any:
    """Loaded on first use, so that `citelens --help` needs no pandas."""
    if name == "Lens":
        from citelens.query.lens import Lens

        return Lens
    raise AttributeError(f"module 'citelens' has no attribute '{name}'")
