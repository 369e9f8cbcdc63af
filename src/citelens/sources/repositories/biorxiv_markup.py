"""Remove HighWire's markup from the titles and abstracts that bioRxiv's API gives.

An element opens with "O_NAME" and closes with "C_NAME", a Greek letter is written as "{alpha}", and a heading
is glued to the first word of its paragraph.
"""

import re
import unicodedata

_FIGURE_OR_TABLE = re.compile(r"(?s)(?:(?i:graphical abstract)\s*)?O_(FIG|TBL)\b.*?(?:C_\1|\Z)")
_SMALL_CAPITALS = re.compile(r"[OC]_SCP(?:LOW|CAP)")
_BLOCK = re.compile(r"[OC]_(?:LI|ST_ABS|TEXTBOX|QD)")
_GLUED_HEADING = re.compile(
    r"(?m)^(?i:(?:authors? |one[- ]sentence |statement of )?(?:abstract|summary|significance|importance"
    r"|background|introduction|motivation|objectives?|aims?|methods?|results?|conclusions?|highlights"
    r"|key points|availability)(?: statement)?)(?=O_|[A-Z](?:[a-z ]|[A-Z0-9-]+\b[^A-Z]))(?!S\b)"
)


def plain_text(text: str) -> str:
    """Return the text without figures, tags and headings, and with Greek letters in place of their names."""
    text = _SMALL_CAPITALS.sub("", _FIGURE_OR_TABLE.sub("", text))
    text = _BLOCK.sub("\n", _GLUED_HEADING.sub("", text))
    return " ".join(re.sub(r"\{([A-Za-z]+)\}", _greek_letter, text).split())


def _greek_letter(match: re.Match[str]) -> str:
    case = "CAPITAL" if match[1][0].isupper() else "SMALL"
    name = match[1].upper().replace("LAMBDA", "LAMDA")  # That is Unicode's spelling.
    try:
        return unicodedata.lookup(f"GREEK {case} LETTER {name}")
    except KeyError:
        return match[0]
