"""Read the works that a citation in a Word document cites, from the data that its reference manager stored.

Zotero and Mendeley Desktop put CSL JSON in a field's instruction, and Mendeley Cite in a content control's
tag. EndNote puts XML in the instruction, or in the field's data if it is long.
"""

import base64
import json

from citelens.parsing.exports.csl import csl_fields
from citelens.parsing.exports.endnote_xml import endnote_fields
from citelens.parsing.limits import UnreadableError
from citelens.parsing.markup.documents import parse_xml
from citelens.parsing.record import Reference

_MENDELEY_TAG = "MENDELEY_CITATION_v3_"


def cited_works(instruction: str, data: str = "") -> list[Reference]:
    """Return the works that a field or tag cites. There are none if it is no citation, or is damaged.

    `data` is the field's data, in base64.
    """
    try:
        if instruction.startswith(_MENDELEY_TAG):
            return _csl_works(_decode(instruction.removeprefix(_MENDELEY_TAG)))
        if "CSL_CITATION" in instruction[:60]:
            return _csl_works(instruction)
        if "EN.CITE" in instruction[:60]:
            return _endnote_works(instruction if "<EndNote>" in instruction else _decode(data))
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError, UnreadableError):
        pass  # Its printed text stays, and is linked as a typed marker is.
    return []


def _decode(data: str) -> str:
    return base64.b64decode(data + "==").decode(errors="replace")


def _csl_works(text: str) -> list[Reference]:
    citation, _ = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))
    return [Reference(**csl_fields(item["itemData"])) for item in citation["citationItems"]]


def _endnote_works(text: str) -> list[Reference]:
    xml = text[text.index("<EndNote>") : text.rindex("</EndNote>")] + "</EndNote>"
    return [Reference(**endnote_fields(record)) for record in parse_xml(xml.encode()).iter("record")]
