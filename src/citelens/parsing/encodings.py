"""Find the encoding of a text file that a program on any platform has saved."""

# Databases, Excel, reference managers and editors write these. The first that fits is taken, since most UTF-8
# is also valid as cp1252.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def find_encoding(content: bytes) -> str | None:
    """Return the name of the codec that decodes the bytes without a byte-order mark, or None if none does."""
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None:
        return None
    return "utf-8-sig" if match.encoding == "utf_8" else match.encoding
