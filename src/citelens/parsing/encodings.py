"""Find the encoding of a text file that a program on any platform has saved."""

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # Databases, Excel, reference managers and editors write these.


def find_encoding(content: bytes) -> str | None:
    """Return the name of the codec that decodes the bytes without a byte-order mark, or None if none does."""
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if match is None:
        return None
    return "utf-8-sig" if match.encoding == "utf_8" else match.encoding
