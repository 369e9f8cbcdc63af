"""Locate the Snakefile and the files that go with it, in an installed wheel or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow inside the package; a checkout has it at its root.
WORKFLOW = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]
SOURCE = _PACKAGE.parent  # The package is imported from this folder.
# This table says which section headings mean a paper's objective, method or result.
HEADINGS = WORKFLOW / "resources/headings.txt"
