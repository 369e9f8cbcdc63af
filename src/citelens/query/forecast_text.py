"""Put a forecast and its reasons into words, for the terminal and the text formats."""

from typing import Any

Record = dict[str, Any]
DEFAULT_REASONS = 3  # This many of a forecast's largest reasons are shown.


def format_reasons(reasons: list[Record], limit: int = DEFAULT_REASONS) -> list[str]:
    """Return a forecast's first reasons as phrases, such as "x1.18 the section 'Model'"."""
    phrases = []
    for reason in reasons[:limit]:
        # Features have no section number, and number 0 is the title and abstract.
        name = f"the section '{reason['name'][:60]}'" if reason["section"] else reason["name"].lower()
        phrases.append(f"x{reason['factor']:.2f} {name}")
    return phrases


def format_forecast(paper: Record) -> str:
    """Return a paper's forecast in one line of words."""
    return (
        f"{paper['expected']:.1f} citations expected (80%: {paper['low']} to {paper['high']}); "
        f"{paper['top_chance']:.0%} chance of the month's top tenth; "
        f"above {int(paper['percentile'])}% of recent papers"
    )
