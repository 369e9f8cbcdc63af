"""Refuse a config that gives a key twice, since YAML's readers keep only the last and drop the first."""

from collections.abc import Iterable
from pathlib import Path

import yaml

from citelens.errors import CitelensError


def refuse_repeated_keys(files: Iterable[Path | str], settings: Iterable[str]) -> None:
    """Raise if a YAML or JSON config file, or a `key=value` setting of `--config`, repeats a key."""
    texts = {f"The config {file}": Path(file).read_bytes() for file in files if Path(file).is_file()}
    texts |= {f"--config {setting}": setting.partition("=")[2].encode() for setting in settings}
    for origin, text in texts.items():
        try:
            root = yaml.compose(text.replace(b"\t", b" "), yaml.SafeLoader)  # JSON may be indented by tabs.
        except yaml.YAMLError:
            continue  # The code that loads the config reports the syntax error.
        _check_node(root, origin, set())


def _check_node(node: yaml.Node | None, origin: str, visited: set[yaml.Node]) -> None:
    """Raise if a mapping at or below this node repeats a key.

    `origin` names the config in the message. `visited` is needed because a YAML alias can lead back to a
    node.
    """
    if not isinstance(node, yaml.CollectionNode) or node in visited:
        return
    visited.add(node)
    if not isinstance(node, yaml.MappingNode):
        for child in node.value:
            _check_node(child, origin, visited)
        return
    line_of_key: dict[str, int] = {}
    for key, value in node.value:
        name = str(key.value)
        line = key.start_mark.line + 1
        if name in line_of_key and name != "<<":  # YAML's merge key may be repeated.
            earlier = line_of_key[name]
            where = f"on line {line}" if earlier == line else f"on lines {earlier} and {line}"
            raise CitelensError(
                f"{origin} has the key '{name}' twice, {where}. Join the two into one, and run again."
            )
        line_of_key[name] = line
        _check_node(value, origin, visited)
