"""Hand text from papers to Rich, which prints the commands' answers, so that none of it is read as markup."""

from rich.text import Text

from citelens.io.escapes import printable


def plain_text(text: str, style: str = "") -> Text:
    """Return a text that Rich shows literally, with its control characters replaced."""
    return Text(printable(text), style)
