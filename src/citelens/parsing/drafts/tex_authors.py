"""Read the authors' names from a LaTeX document, in the forms that the common classes ask for.

Some classes take one \\author for each person. Others take one for all, in which \\and separates blocks, and
a block has the names on its first lines and the address below them.
"""

import re

from citelens.parsing.drafts.tex_syntax import find_commands, replace_commands
from citelens.parsing.drafts.tex_text import TexConverter
from citelens.parsing.prose.bylines import names_in_line

_AUTHOR_COMMANDS = "[aA]uthors?|icmlauthor|authorinfo|authorsnames|coltauthor|aistatsauthor|name"
# These commands hold notes and addresses, and are dropped with their argument.
_NOTES = (
    "thanks(?:ref)?|footnote|footnoteref|inst|[aA]ffil(?:iations?)?|affaddr|affmark|address|institution"
    "|altaffilmark|textsuperscript|(?:IEEE)?authorblockA|IEEEauthorrefmark|IEEEmembership|IEEEcompsocitemizethanks"
    "|corref|fnref|authornote|titlenote|orcid(?:ID|link)?|Email|rlap|hspace|includegraphics"
)
_BLOCK_BREAK = re.compile(r"\\(?:and|And|AND|alignauthor|[nN]ame|(?:IEEE)?authorblockN)(?![a-zA-Z])")
_LINE_BREAK = re.compile(r"\\\\\*?(?:\[[^\]]{0,20}\])?|\\(?:newline|par|email|addr)(?![a-zA-Z])")
# This matches what stands between names on a line: a wide space, a table's column, or a superscript formula.
_NAME_BREAK = re.compile(r"\\(?:q?quad|hfill|enspace|footnotemark(?:\[\w*\])?)|(?<!\\)&|~~+|\$[^$]{0,80}\$")
_TABULAR = re.compile(r"\\begin\{tabular\}(?:\[\w\])?\{(?:[^{}]|\{[^{}]*\})*\}|\\end\{tabular\}")


def read_authors(source: str, converter: TexConverter) -> list[str]:
    """Return the distinct authors that the document names, in order."""
    names = []
    for command in find_commands(source, _AUTHOR_COMMANDS):
        text = replace_commands(_TABULAR.sub(" ", command.arguments[0]), _NOTES, ",")
        for block in _BLOCK_BREAK.split(re.sub(r"\}\s*\\(?:sur|snm|spfx)\b", "} ", text)):
            names += _names_in_block(block, converter)
    return list(dict.fromkeys(names))


def _names_in_block(block: str, converter: TexConverter) -> list[str]:
    """Return the names in the lines above the block's address."""
    names: list[str] = []
    goes_on = False
    for line in _LINE_BREAK.split(block):
        text = converter.line(_NAME_BREAK.sub(",", line))
        if not text.strip(", "):
            continue
        found = names_in_line(text)
        # An address such as "Tree Works" passes for one name, so a later line needs more than that.
        is_bold = re.search(r"\\(?:bf|textbf)", line)
        opens_with_mark = text.startswith(",")
        is_more_names = is_bold or (len(names) > 1 and (goes_on or len(found) > 1))
        if not found or (names and (opens_with_mark or not is_more_names)):
            break
        names += found
        goes_on = line.rstrip(" \n}").endswith((",", " and"))
    return names
