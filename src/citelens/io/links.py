"""Copy the results' files by hard links, which take no time and no space."""

import os
import shutil
from pathlib import Path


def link_tree(source: Path, target: Path) -> None:
    """Copy a folder by hard links. Snakemake deletes an output before a rerun, so no job rewrites them."""

    def link(file: str, copy: str) -> None:
        try:
            os.link(file, copy)
        except OSError:  # Some cluster file systems allow no hard link between folders.
            shutil.copy2(file, copy)

    shutil.copytree(source, target, copy_function=link, ignore=shutil.ignore_patterns(".*"))
