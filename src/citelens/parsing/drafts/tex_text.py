"""Turn expanded LaTeX into plain text, with pylatexenc, and note its citations, captions and footnotes.

A formula stays as TeX between dollar signs, as it does in arXiv's HTML. A citation command becomes a marker
such as "[1, 2]", whose numbers count the works in the order in which they are first cited.
"""

import logging
import re
from typing import Any

from pylatexenc import latex2text, latexwalker
from pylatexenc.macrospec import EnvironmentSpec, MacroSpec

from citelens.parsing.drafts.placeholders import Placeholders, has_placeholder
from citelens.parsing.drafts.tex_syntax import read_argument, read_options

Node = Any  # a node of pylatexenc's tree

# This matches the citation commands of LaTeX, natbib, biblatex and apacite, but not \citestyle or \nocite.
_CITE = re.compile(
    r"\\(?!nocite|citestyle|citetext|citeindex|citename|citenamefont|citereset|citesetup|excite|recite)"
    r"((?:[A-Za-z]{0,10}[cC]ite)(?:[a-z]{0,10}|A|NP|N|authorNP|yearNP))(?![a-zA-Z@])\*?"
)
_NOT_CITE = re.compile(r".*(?:style|font|color|sep|dash|form|left|right|mid|punct)|defcitealias|.*newcites")
_CITE_NOTE = re.compile(r"(?:\([^()]{0,200}\)){1,2}|<[^<>]{0,200}>")  # biblatex's and apacite's notes
# This matches a length that TeX's own commands take without braces, as in "\vskip 0.3in".
_SPACING = re.compile(r"\\(?:[vh]skip|kern|\w+(?:skip|sep|indent)\s*=)\s*-?[\d.]+\s*(?:pt|in|[cm]m|e[mx])")
# Each key lists the arguments of its commands: "*" is a star, "[" is optional and "{" is required.
_DROPPED = {
    "": "maketitle tableofcontents today centering",
    "[": "printbibliography linebreak pagebreak",
    "*[{": (
        "label index vspace hspace includegraphics bibliography bibliographystyle addbibresource nocite "
        "title author date thanks affiliation affil address institute email ead keywords pacs subjclass "
        "ccsdesc todo marginpar color pagestyle thispagestyle graphicspath usepackage hypersetup "
        "captionsetup missinginput shorttitle shortauthors titlerunning authorrunning orcid altaffiliation "
        "correspondingauthor sout deleted icmltitle icmltitlerunning icmlkeywords "
        "printAffiliationsAndNotice lstset cortext fntext tnotetext setcitestyle citestyle selectlanguage "
        "urlstyle lstinputlisting phantom"
    ),
    "[{{": (
        "setlength addtolength setcounter addtocounter numberwithin markboth fontsize rule icmlauthor "
        "icmlaffiliation icmlcorrespondingauthor icmlsetsymbol defcitealias"
    ),
    "{{{": "addcontentsline definecolor",
}
_LAST_ARGUMENT = {
    "*[{": "url path texttt textsf textsc textup textmd textnormal mbox text added natexlab textsuperscript",
    "[{{": "href textcolor colorbox scalebox rotatebox parbox foreignlanguage bibinfo bibfield hypertarget",
    "[{": "hyperref",
    "*{{{": "resizebox multicolumn multirow",
}
_FIRST_ARGUMENT = {"[{{": "texorpdfstring replaced"}
_ASIDES = {"*[{": "caption subcaption footnote footnotetext endnote tablecaption tablecomments"}
_CROSS_REFERENCES = {"*{": "ref eqref autoref cref Cref pageref nameref vref"}
_RUN_IN_HEADINGS = {"*[{": "paragraph subparagraph"}
_WORDS = {
    "item": "\n\n",
    "par": "\n\n",
    "\\": " ",
    "newblock": " ",
    "LaTeX": "LaTeX",
    "TeX": "TeX",
    "doi": "doi:",
}
_FLOAT = re.compile(r"(?i).*(?:figure|table|tabular|algorithm|listing).*")
_DISPLAYED = re.compile(r"(?:equation|align(?:at)?|flalign|gather|multline|(?:IEEE)?eqnarray|displaymath)\*?")
_NOT_TEXT = re.compile(r"(?i).*(?:picture|key ?words?|authorlist|highlights|graphicalabstract)|tikzcd|axis")
_ENVIRONMENT_ARGUMENTS = {
    "[": "theorem lemma proposition corollary definition remark proof example assumption itemize enumerate",
    "[{": "minipage multicols adjustbox spacing otherlanguage",
}

logging.getLogger("pylatexenc").setLevel(logging.ERROR)  # It warns of each mistake that it recovers from.


def _by_name(table: dict[str, str]) -> dict[str, str]:
    """Return the arguments of each command in one of the tables above."""
    return {name: arguments for arguments, names in table.items() for name in names.split()}


class TexConverter(latex2text.LatexNodes2Text):
    """Converts the pieces of one document. `cited` numbers the keys that have been cited so far."""

    def __init__(self) -> None:
        super().__init__()
        self.placeholders = Placeholders()
        self.cited: dict[str, int] = {}
        self._asides: list[str] = []
        self._handlers = {}
        specs = [MacroSpec("item", "["), MacroSpec("doi", "")]
        for table, handler in (
            (_DROPPED, lambda arguments: ""),
            (_LAST_ARGUMENT, lambda arguments: self.nodelist_to_text(arguments[-1:])),
            (_FIRST_ARGUMENT, lambda arguments: self.nodelist_to_text(arguments[-2:-1])),
            (_ASIDES, lambda arguments: self._add_aside(arguments[-1:])),
            (_CROSS_REFERENCES, lambda arguments: "1"),  # Some number keeps the sentence whole.
            (
                _RUN_IN_HEADINGS,
                lambda arguments: f"\n\n{self.nodelist_to_text(arguments[-1:]).rstrip('. ')}. ",
            ),
        ):
            for name, arguments in _by_name(table).items():
                specs.append(MacroSpec(name, arguments))
                self._handlers[name] = handler
        environments = [EnvironmentSpec(*entry) for entry in _by_name(_ENVIRONMENT_ARGUMENTS).items()]
        self._syntax = latexwalker.get_default_latex_context_db()
        self._syntax.add_context_category("drafts", macros=specs, environments=environments, prepend=True)

    def line(self, source: str) -> str:
        """Return the text of a title, name or abstract on one line, without its footnotes."""
        return self.placeholders.plain(self.convert(source)[0])

    def convert(self, source: str) -> tuple[str, list[str]]:
        """Return the running text, with empty lines between paragraphs, and the asides that cite."""
        self._asides = []
        source = _SPACING.sub(" ", source).replace(r"\xspace", "{}")
        walker = latexwalker.LatexWalker(self._mark_citations(source), self._syntax, tolerant_parsing=True)
        text = self.nodelist_to_text(walker.get_latex_nodes()[0])
        return text, self._asides

    def _mark_citations(self, source: str) -> str:
        """Replace each citation command by a placeholder."""
        parts = []
        position = 0
        while match := _CITE.search(source, position):
            parts.append(source[position : match.start()])
            keys, position = _read_keys(source, match)
            if keys is None:
                parts.append(match[0])
                continue
            numbers = [str(self.cited.setdefault(key, len(self.cited) + 1)) for key in keys]
            # The empty group ends the name of any command just before it.
            parts.append("{}" + self.placeholders.add(f"[{', '.join(numbers) or '?'}]", keys))
        return "".join([*parts, source[position:]])

    def _add_aside(self, nodes: list[Node]) -> str:
        """Store the text of a caption, table or footnote if it cites. It leaves no running text."""
        text = self.nodelist_to_text(nodes)
        if has_placeholder(text):
            self._asides.append(text)
        return ""

    def macro_node_to_text(self, node: Node) -> str:
        """Return a command's text. An unknown command leaves the text of its arguments."""
        if node.macroname in _WORDS:
            return _WORDS[node.macroname]
        arguments = [argument for argument in getattr(node.nodeargd, "argnlist", []) if argument]
        if node.macroname in self._handlers:
            return self._handlers[node.macroname](arguments)
        try:
            return super().macro_node_to_text(node)
        except (
            IndexError,
            AttributeError,
            TypeError,
        ):  # pylatexenc fails so on a command that lacks arguments.
            return self.nodelist_to_text(arguments)

    def environment_node_to_text(self, node: Node) -> str:
        """Return an environment's running text."""
        name = node.environmentname
        if _NOT_TEXT.fullmatch(name):
            return ""
        if _FLOAT.fullmatch(name):
            return self._add_aside(node.nodelist)
        if _DISPLAYED.fullmatch(name):
            return f" {self.math_node_to_text(node)} "
        return f" {self.nodelist_to_text(node.nodelist)} "

    def math_node_to_text(self, node: Node) -> str:
        """Return a formula as TeX between dollar signs."""
        tex = "".join(child.latex_verbatim() for child in node.nodelist or [] if child)
        return "$" + " ".join(re.sub(r"\\label\{[^{}]*\}", "", tex).split()) + "$"


def _read_keys(source: str, command: re.Match[str]) -> tuple[list[str] | None, int]:
    """Return the keys that a citation command names, or None if it is no citation, and where it ends."""
    position = command.end()
    if _NOT_CITE.fullmatch(command[1]):
        return None, position
    if note := _CITE_NOTE.match(source, position):
        position = note.end()
    groups: list[str] = []
    while not groups or command[1].endswith("cites"):  # \cites and its kin take any number of groups.
        _, start = read_options(source, position)
        if not source[start : start + (1 if groups else 20)].lstrip().startswith("{"):
            break
        group, position = read_argument(source, start)
        groups.append(group)
    if not groups:
        return None, command.end()
    if "volcite" in command[1].lower():  # Its first argument is the volume.
        group, position = read_argument(source, read_options(source, position)[1])
        groups = [group]
    keys = (key.strip().lstrip("*") for key in ",".join(groups).split(","))
    return list(dict.fromkeys(key for key in keys if key)), position
