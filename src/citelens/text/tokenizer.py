"""Split text into words, with character bigrams for the scripts that do not put spaces between words."""

import re
import unicodedata

_SCRIPTS = {
    "Han": "\u2e80-\u2fdf\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af",
    "Kana": "\u3041-\u309a\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f",
    "Hangul": "\u1100-\u11ff\uac00-\ud7a3",  # it has spaces, but joins particles and compounds to words
    "Thai": "\u0e01-\u0e3a\u0e40-\u0e4e",
    "Lao": "\u0e81-\u0ece",
    "Myanmar": "\u1000-\u103f",
    "Khmer": "\u1780-\u17d3",
}
_UNSPACED_RUN = re.compile(f"([{''.join(_SCRIPTS.values())}]+)")


def find_words(pattern: re.Pattern[str], text: str) -> list[str]:
    """Return the pattern's matches in order, but overlapping bigrams for each run of an unspaced script."""
    if text.isascii():
        return pattern.findall(text)
    words = []
    for place, part in enumerate(_UNSPACED_RUN.split(text)):
        if place % 2:
            run = unicodedata.normalize("NFKC", part)
            words += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        else:
            words += pattern.findall(part)
    return words
