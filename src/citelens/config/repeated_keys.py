"""Refuse a config that gives a key twice, since YAML's readers keep only the last and drop the first."""

from collections.abc import Iterable
from pathlib import Path

import yaml

from citelens.errors import CitelensError


def refuse_repeated_keys(files: Iterable[Path | str], settings: Iterable[str]) -> None:
    """Check config files, in YAML or JSON, and the `key=value` settings of `--config`."""
    texts = {f"The config {file}": Path(file).read_bytes() for file in files if Path(file).is_file()}
    texts |= {f"--config {setting}": setting.partition("=")[2].encode() for setting in settings}
    for origin, text in texts.items():
        try:
            root = yaml.compose(text.replace(b"\t", b" "), yaml.SafeLoader)  # JSON may be indented by tabs
        except yaml.YAMLError:
            continue  # whatever loads it reports that
        _check(root, origin, set())


def _check(node: yaml.Node | None, origin: str, visited: set[yaml.Node]) -> None:
    if not isinstance(node, yaml.CollectionNode) or node in visited:  # an alias can lead back to a node
        return
    visited.add(node)
    lines: dict[str, int] = {}
    for child in node.value:
        if isinstance(node, yaml.MappingNode):
            key, child = child
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines and name != "<<":
                where = f"on lines {lines[name]} and {line}" if lines[name] != line else f"on line {line}"
                raise CitelensError(
                    f"{origin} has the key '{name}' twice, {where}. Join the two into one, and run again."
                )
            lines[name] = line
        _check(child, origin, visited)
