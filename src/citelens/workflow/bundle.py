"""Where the workflow's own files are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow inside the package; a checkout has it at its root.
WORKFLOW = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]
SOURCE = _PACKAGE.parent
HEADINGS = WORKFLOW / "resources/headings.txt"
