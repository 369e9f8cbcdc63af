"""Forecast citations and find similar papers, from their full text.

`Lens` is the Python API, which answers questions from the results of a workflow run. It raises
`CitelensError` for any problem that the user can fix.
"""

from typing import TYPE_CHECKING, Any

from citelens.errors import CitelensError

if TYPE_CHECKING:
    from citelens.query.lens import Lens

__all__ = ["CitelensError", "Lens"]


def __getattr__(name: str) -> Any:
    """Import `Lens` on first use, so that `citelens --help` does not load pandas."""
    if name == "Lens":
        from citelens.query.lens import Lens

        return Lens
    raise AttributeError(f"module 'citelens' has no attribute '{name}'")
