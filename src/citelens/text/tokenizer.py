"""Split text into words. The forecasters and the rankers share this one tokeniser.

Scripts that do not put spaces between words, such as Chinese and Thai, are split into overlapping character
bigrams.
"""

import re
import unicodedata

_UNSPACED_SCRIPTS = {
    "Han": "\u2e80-\u2fdf\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af",
    "Kana": "\u3041-\u309a\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f",
    "Hangul": "\u1100-\u11ff\uac00-\ud7a3",  # Korean has spaces, but joins particles and compounds to words.
    "Thai": "\u0e01-\u0e3a\u0e40-\u0e4e",
    "Lao": "\u0e81-\u0ece",
    "Myanmar": "\u1000-\u103f",
    "Khmer": "\u1780-\u17d3",
}
_UNSPACED_RUN = re.compile(f"([{''.join(_UNSPACED_SCRIPTS.values())}]+)")
# The pattern of one word, by the options (keep_underscores, keep_single_characters).
_WORD_PATTERNS = {
    (False, True): re.compile(r"[^\W_]+"),
    (False, False): re.compile(r"[^\W_]{2,}"),
    (True, True): re.compile(r"\w+"),
    (True, False): re.compile(r"\w\w+"),
}


def tokenize(
    text: str,
    *,
    lowercase: bool = True,
    keep_numbers: bool = True,
    keep_single_characters: bool = True,
    keep_underscores: bool = False,
) -> list[str]:
    """Return the words of a text in order. A word is a run of letters and digits.

    A stored model depends on the options that it was trained with. The forecasters keep numbers and
    underscores and drop single characters; the rankers drop numbers.

    Args:
        text: The text to split.
        lowercase: Whether to put the text in lower case first.
        keep_numbers: Whether to keep words that consist only of digits.
        keep_single_characters: Whether to keep words of one character. A lone character of an unspaced
            script is always kept.
        keep_underscores: Whether an underscore is part of a word. Otherwise it separates words.
    """
    if lowercase:
        text = text.lower()
    words = _find_words(_WORD_PATTERNS[keep_underscores, keep_single_characters], text)
    if keep_numbers:
        return words
    return [word for word in words if not word.isdigit()]


def _find_words(pattern: re.Pattern[str], text: str) -> list[str]:
    """Return the pattern's matches in order, but overlapping bigrams for each run of an unspaced script."""
    if text.isascii():
        return pattern.findall(text)
    words = []
    for position, part in enumerate(_UNSPACED_RUN.split(text)):
        is_unspaced = position % 2 == 1  # `split` puts the captured runs at the odd positions.
        if is_unspaced:
            run = unicodedata.normalize("NFKC", part)
            words += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        else:
            words += pattern.findall(part)
    return words
