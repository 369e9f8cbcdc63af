"""Expand a LaTeX document into one source: its input files, its own macros and its conditionals.

This is the small part of TeX that manuscripts rely on. Macros with plain numbered arguments are expanded, and
conditionals are decided if they are \\iftrue, \\iffalse or a switch made by \\newif. All else stays as it is.
"""

import posixpath
import re
from typing import NamedTuple

from citelens.parsing.drafts.tex_project import Project
from citelens.parsing.drafts.tex_syntax import read_argument, read_options, strip_comments
from citelens.parsing.limits import MAX_PLAIN_BYTES, UnreadableError

_COMMAND = re.compile(r"\\([a-zA-Z@]+|.)", re.DOTALL)
_NEW_COMMAND = re.compile(r"(?:new|renew|provide)command|DeclareRobustCommand|newrobustcmd")
_PARAMETERS = re.compile(r"[^{}\n]{0,80}(?=\{)")  # These stand between \def\name and its body.
_BARE_FILE_NAME = re.compile(r"[ \t]+([^\s{}\\]+)")  # as in "\input intro"
_LET = re.compile(r"\s*\\([a-zA-Z@]+)\s*=?\s*(\\[a-zA-Z@]+|\S)")
# This matches TeX's conditionals and their ends, but not the symbol \iff or a macro such as \ifthenelse{..}.
_BRANCH = re.compile(r"\\(?:newif\s*\\\w+|(if(?!f\b)[a-zA-Z@]*+(?!\{)|(?:iffalse|iftrue|else|fi)\b)|\\)")
# The reader needs these commands, so a document's new look for one is ignored.
_PROTECTED = re.compile(
    r"(?:sub)*(?:section|paragraph)|chapter|title|author|abstract|appendix|caption|footnote|thanks|[aA]nd|AND"
    r"|cite[pt]?|bibitem|bibliography|begin|end|item|par|maketitle|url|href|doi|email|inst|affiliation|.|.*@.*"
)
_INPUTS = ("input", "include", "subfile", "InputIfFileExists")
_IMPORTS = ("import", "subimport", "inputfrom", "subinputfrom", "includefrom", "subincludefrom")
# This matches the name of a file that holds a drawing or a style, and no text.
_NOT_TEXT = re.compile(r"(?i).*\.(?:pgf|tikz|pdf_tex|eps_tex|pdf_t|pstex_t|sty|cls|def|cfg|txt|dat|csv|out)")
MISSING_INPUT = "missinginput"  # This command, with the file's name, is left where a file was not found.
MAX_NESTING = 40  # files, macros and conditionals within one another
MAX_EXPANDED_CHARS = 4 * MAX_PLAIN_BYTES  # All text counts, each time that it is expanded.
EXPANSION_CHARS = 50  # An expansion counts as at least this long, so that empty ones are bounded too.


class _Macro(NamedTuple):
    n_arguments: int
    default: str | None  # the default of the first argument, if that is optional
    body: str


def expand_document(source: str, project: Project) -> str:
    """Return the main file's source without comments, and with its inputs and macros expanded."""
    expanded = _Expander(project).expand(strip_comments(source), (project.main,), "")
    if len(expanded) > MAX_PLAIN_BYTES:
        raise _too_large()
    return expanded


def _too_large() -> UnreadableError:
    return UnreadableError(
        f"the LaTeX with its inputs and macros is larger than {MAX_PLAIN_BYTES >> 20} MB or nested more than "
        f"{MAX_NESTING} deep; give its PDF"
    )


class _Expander:
    """The macros and switches defined so far, and how much has been expanded.

    Throughout, `active` names the files and macros being expanded, which may not be entered again, and
    `folder` is the one that \\import has chosen. A handler returns its text and where its command ends.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._macros: dict[str, _Macro] = {}
        self._switches = {"iftrue": True, "iffalse": False}
        self._n_chars = 0

    def expand(self, source: str, active: tuple[str, ...], folder: str) -> str:
        """Return the source with everything expanded."""
        self._n_chars += max(len(source), EXPANSION_CHARS)
        if self._n_chars > MAX_EXPANDED_CHARS or len(active) > MAX_NESTING:
            raise _too_large()
        parts = []
        position = 0
        while match := _COMMAND.search(source, position):
            parts.append(source[position : match.start()])
            name, position = match[1], match.end()
            if name == "endinput":
                return "".join(parts)
            if name in _INPUTS or name in _IMPORTS:
                text, position = self._input(name, source, position, active, folder)
            elif name in self._switches or (name == "if" and source.startswith("0", position)):
                branch, position = _choose_branch(source, position, self._switches.get(name, False))
                text = self.expand(branch, (*active, name), folder)
            elif name in self._macros and match[0] not in active:
                text, position = self._call(name, source, position, active, folder)
            elif (end := self._define(name, source, position)) is not None:
                text, position = "", end
            else:
                text = match[0]
            parts.append(text)
        return "".join([*parts, source[position:]])

    def _input(
        self, command: str, source: str, position: int, active: tuple[str, ...], folder: str
    ) -> tuple[str, int]:
        """Expand the file that an \\input or \\import names."""
        if command in _IMPORTS:
            named, position = read_argument(source, position + source.startswith("*", position))
            folder = posixpath.join(folder, named) if command.startswith("sub") else named
        if bare := _BARE_FILE_NAME.match(source, position):
            name, position = bare[1], bare.end()
        else:
            name, position = read_argument(source, position)
        name = re.sub("[{}]", "", self.expand(name, (*active, command), folder)).strip()
        found = self._project.read(name, ".tex", folder)
        if found is None:
            is_optional = command == "InputIfFileExists" or _NOT_TEXT.fullmatch(name)
            return "" if is_optional else f"\\{MISSING_INPUT}{{{name}}}", position
        path, text = found
        if path in active:
            raise UnreadableError(f"the LaTeX file {path} inputs itself; remove that \\{command}")
        text = strip_comments(text)
        if re.search(
            r"\\documentclass.*\{(?:subfiles|standalone)\}", text
        ):  # Such a part compiles alone too.
            text = text.split(r"\begin{document}")[-1].partition(r"\end{document}")[0]
        if command == "subfile":
            folder = posixpath.dirname(path)
        return self.expand(text, (*active, path), folder), position

    def _call(
        self, name: str, source: str, position: int, active: tuple[str, ...], folder: str
    ) -> tuple[str, int]:
        """Expand one use of a macro."""
        macro = self._macros[name]
        arguments = []
        if macro.default is not None:
            options, position = read_options(source, position)
            arguments.append(options[0] if options else macro.default)
        while len(arguments) < macro.n_arguments:
            argument, position = read_argument(source, position)
            arguments.append(argument)
        # An argument is expanded first, since it may use the same macro. One that the body drops is not.
        values = {
            f"#{number}": self.expand(argument, (*active, name), folder)
            for number, argument in enumerate(arguments, 1)
            if f"#{number}" in macro.body
        }
        if sum(len(value) * macro.body.count(key) for key, value in values.items()) > MAX_PLAIN_BYTES:
            raise _too_large()
        body = re.sub(r"\\?#[#\d]", lambda match: values.get(match[0], match[0]), macro.body)
        text = self.expand(body, (*active, f"\\{name}"), folder)
        # The macro's text must not run into the name of a command just before it, as in \bf\method.
        follows_command = re.search(rf"\\[a-zA-Z]+\\{name}\Z", source[max(0, position - 80) : position])
        return f" {text}" if follows_command else text, position

    def _define(self, command: str, source: str, position: int) -> int | None:
        """Take note of a definition and return where it ends, or return None if the command is none."""
        if _NEW_COMMAND.fullmatch(command):
            name, position = read_argument(source, position + source.startswith("*", position))
            options, position = read_options(source, position)
            body, position = read_argument(source, position)
            count = options[0].strip() if options else "0"
            is_new = command != "providecommand" or name[1:] not in self._macros
            if re.fullmatch("[0-9]", count) and is_new:
                self._add_macro(name, _Macro(int(count), options[1] if len(options) > 1 else None, body))
        elif command in ("def", "gdef", "edef", "xdef"):
            name, position = read_argument(source, position)
            if parameters := _PARAMETERS.match(source, position):
                body, position = read_argument(source, parameters.end())
                if re.fullmatch(r"\s*(?:#\d){0,9}\s*", parameters[0]):
                    self._add_macro(name, _Macro(parameters[0].count("#"), None, body))
        elif command in ("newenvironment", "renewenvironment"):
            _, position = read_argument(source, position + source.startswith("*", position))
            _, position = read_options(source, position)
            _, position = read_argument(source, read_argument(source, position)[1])
        elif command == "let" and (alias := _LET.match(source, position)):
            if alias[2][1:] in self._switches:
                self._switches[alias[1]] = self._switches[alias[2][1:]]
            elif "cite" in alias[2].lower() and "cite" not in alias[1].lower():
                self._add_macro(f"\\{alias[1]}", _Macro(0, None, alias[2]))
            position = alias.end()
        elif command == "newif":
            name, position = read_argument(source, position)
            self._switches[name[1:]] = False
        elif (setting := re.fullmatch("(.+)(true|false)", command)) and f"if{setting[1]}" in self._switches:
            self._switches[f"if{setting[1]}"] = setting[2] == "true"
        else:
            return None
        return position

    def _add_macro(self, name: str, macro: _Macro) -> None:
        """Store a macro, unless the reader needs that name or the body uses LaTeX's internal commands."""
        name = name.strip()[1:]
        if not _PROTECTED.fullmatch(name) and not re.search(r"\\[a-zA-Z]*@[a-zA-Z]", macro.body):
            self._macros[name] = macro


def _choose_branch(source: str, position: int, condition: bool) -> tuple[str, int]:
    """Return the branch that a conditional takes, and the position after its \\fi."""
    depth = 0
    otherwise = None
    stop = end = len(source)
    for match in _BRANCH.finditer(source, position):
        if match[1] == "fi" and depth == 0:
            stop, end = match.span()
            break
        if match[1] == "else" and depth == 0:
            otherwise = match
        elif match[1] == "fi":
            depth -= 1
        elif match[1] and match[1] != "else":
            depth += 1
    if condition:
        return source[position : otherwise.start() if otherwise else stop], end
    return source[otherwise.end() : stop] if otherwise else "", end
