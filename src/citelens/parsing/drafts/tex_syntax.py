"""Read the arguments of commands in LaTeX source, and remove what is never typeset.

This works on the source as text, before macros are expanded. At that stage braces are balanced, but
environments and formulas need not be, so the source cannot yet be parsed into a tree.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citelens.parsing.limits import UnreadableError

_CODE_ENVIRONMENTS = r"comment|[vV]erbatim\*?|lstlisting|minted|alltt|CCSXML"
# The alternatives match a block of code, inline code, an address, an escaped character, and a comment. A
# comment takes its line break with it, unless an empty line follows.
_UNTYPESET = re.compile(
    rf"\\begin\{{(?P<block>{_CODE_ENVIRONMENTS})\}}(?s:.*?)(?:\\end\{{(?P=block)\}}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<fence>[^\w\s{\[*])(?P<code>.{0,500}?)(?P=fence)"
    r"|(?P<link>\\(?:url|href|path)\{)(?P<address>[^{}\n]{0,2000})"
    r"|(?P<escaped>\\[\\%])"
    r"|(?P<comment>%.*(?:\n[ \t]*+(?!\n))?)"
)
_DELIMITER = re.compile(r"\\.|[{}\]]", re.DOTALL)
_SPACE = re.compile(r"[ \t]*\n?[ \t]*")  # An empty line never stands before an argument.
_TOKEN = re.compile(r"\\[a-zA-Z@]+|\\?[^\s}]")
MAX_OPTION_CHARS = 2000  # A bracket that is not closed within this many characters is only text.


class Command(NamedTuple):
    """One use of a command, such as \\section[Short]{Long}."""

    name: str
    options: list[str]
    arguments: list[str]
    start: int
    end: int
    starred: bool


def strip_comments(source: str) -> str:
    """Return the source without comments and blocks of code, and with inline code made harmless."""

    def replace(match: re.Match[str]) -> str:
        if match["fence"]:
            return re.sub(r"[%$&#_]", r"\\\g<0>", re.sub(r"[\\{}]", " ", match["code"]))
        if match["link"]:
            return match["link"] + re.sub(r"(?<!\\)[%$&]", r"\\\g<0>", match["address"])
        ends_command = match["comment"] and re.search(
            r"\\[a-zA-Z]+\Z", source[max(0, match.start() - 40) : match.start()]
        )
        return match["escaped"] or (" " if ends_command else "")

    return _UNTYPESET.sub(replace, source)


def read_argument(source: str, position: int) -> tuple[str, int]:
    """Return the argument at this position, which is a group in braces or one token, and where it ends."""
    start = _after_space(source, position)
    if not source.startswith("{", start):
        token = _TOKEN.match(source, start)
        return (token[0], token.end()) if token else ("", position)
    end = _closing(source, start + 1, len(source), "}")
    if end is None:
        place = " ".join(source[max(0, position - 20) : start + 40].split())
        raise UnreadableError(f"a brace in the LaTeX is never closed, at '{place}'; close it")
    return source[start + 1 : end], end + 1


def read_options(source: str, position: int) -> tuple[list[str], int]:
    """Return the optional arguments, in square brackets, at this position, and where they end."""
    options = []
    while source.startswith("[", start := _after_space(source, position)):
        end = _closing(source, start + 1, start + MAX_OPTION_CHARS, "]")
        if end is None:
            break
        options.append(source[start + 1 : end])
        position = end + 1
    return options, position


def find_commands(source: str, names: str, n_arguments: int = 1) -> Iterator[Command]:
    """Yield each use of the commands whose names match the pattern `names`, but none within another."""
    pattern = re.compile(rf"\\({names})(?![a-zA-Z@])(\*?)")
    end = 0
    while match := pattern.search(source, end):
        options, end = read_options(source, match.end())
        arguments = []
        for _ in range(n_arguments):
            argument, end = read_argument(source, end)
            arguments.append(argument)
        yield Command(match[1], options, arguments, match.start(), end, bool(match[2]))


def replace_commands(source: str, names: str, replacement: str = "") -> str:
    """Return the source with each of these commands and its one argument replaced."""
    parts = []
    position = 0
    for command in find_commands(source, names):
        parts.append(source[position : command.start])
        position = command.end
    return replacement.join([*parts, source[position:]])


def cut_environment(source: str, names: str) -> tuple[list[str], str]:
    """Return the contents of the environments whose names match the pattern, and the source without them."""
    pattern = rf"\\begin\s*\{{({names})\}}(.*?)(?:\\end\s*\{{\1\}}|\Z)"
    parts = re.split(pattern, source, flags=re.DOTALL)
    return parts[2::3], "\n\n".join(parts[::3])


def _after_space(source: str, position: int) -> int:
    space = _SPACE.match(source, position)
    return space.end() if space else position


def _closing(source: str, start: int, stop: int, delimiter: str) -> int | None:
    """Return the offset of the first such delimiter outside all nested braces, or None."""
    depth = 0
    for match in _DELIMITER.finditer(source, start, stop):
        if match[0] == delimiter and depth == 0:
            return match.start()
        depth += {"{": 1, "}": -1}.get(match[0], 0)
    return None
