"""Write an answer as JSON, CSV, Markdown, an Atom feed, BibTeX or RIS.

An answer is a DataFrame from `Lens` with one paper to a row, and with its heading in `attrs["about"]`. It
holds either citation forecasts, which have a `reasons` column, or papers ranked by similarity. A reason is a
feature or a section of the paper, with the factor by which it moves the expected citations. Text from papers
is untrusted, so each format escapes it.
"""

import io
import json
import textwrap
from collections.abc import Callable
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from citelens.io import escapes
from citelens.io.spreadsheet import write_rows
from citelens.query.bibtex import bibtex_entries
from citelens.query.forecast_text import forecast_lines, format_reasons
from citelens.query.ris import ris_record

Record = dict[str, Any]


def records(table: pd.DataFrame) -> list[Record]:
    """Return the rows as dicts of plain values, with None for what is missing, and with a `url` added."""
    names = list(table.columns)
    lines = table.to_numpy(object, na_value=None).tolist()
    rows = (dict(zip(names, map(_plain, line), strict=True)) for line in lines)
    return [row | {"url": _url(row)} for row in rows]


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _url(paper: Record) -> str | None:
    """Return the address of the paper's arXiv page, or else of its DOI, if it has either."""
    if paper["arxiv"]:
        return f"https://arxiv.org/abs/{quote(paper['arxiv'])}"
    return paper["doi"] and f"https://doi.org/{quote(paper['doi'])}"


def title_of(paper: Record) -> str:
    """Return a paper's title. A work from a database's reference lists may have only its journal or book."""
    place = ", ".join(filter(None, (paper.get(name) for name in ("venue", "volume", "page"))))
    return paper["title"] or place or paper["paper_id"]


def byline(work: Record) -> str:
    """Return a suggested work's first author, its year and its id."""
    authors = work["authors"]
    names = f"{authors[0]} et al." if len(authors) > 2 else " and ".join(authors)
    work_id = (work["doi"] or work["arxiv"]) if work["outside"] else work["paper_id"]
    return ", ".join(str(part) for part in (names, work["year"], work_id) if part)


def placed_sentence(work: Record) -> str:
    """Return the sentence in which a suggested work belongs, after the heading of its section."""
    return f'{work["section"]}: "{work["sentence"]}"'.removeprefix(": ")


def as_json(table: pd.DataFrame) -> str:
    """Return the answer as a JSON list with one object for each paper."""
    return json.dumps(records(table), indent=1) + "\n"


def as_csv(table: pd.DataFrame) -> str:
    """Return the answer as CSV, with lists joined by semicolons and numbers rounded to four decimals."""
    file = io.StringIO()
    header = [*table.columns, "url"]
    write_rows(file, header, ([_csv_cell(name, row[name]) for name in header] for row in records(table)))
    return file.getvalue()


def _csv_cell(column: str, value: Any) -> Any:
    if column == "reasons":
        value = format_reasons(value)
    if isinstance(value, list):
        return "; ".join(value)
    if isinstance(value, float):
        return round(value, 4)
    return value


def as_markdown(table: pd.DataFrame) -> str:
    """Return the answer as a numbered Markdown list of linked titles, each with its details below."""
    lines = [f"{escapes.markdown(table.attrs['about'])}.", ""]
    for number, paper in enumerate(records(table), 1):
        title = escapes.markdown(title_of(paper))
        lines.append(f"{number}. [{title}]({paper['url']})" if paper["url"] else f"{number}. **{title}**")
        lines += [
            f"    - {escapes.markdown(text)}" for text in _details(paper, table.attrs.get("score_name"))
        ]
    if "bibtex" in table and len(table):  # An indented block cannot be ended by any text inside it.
        lines += ["", "BibTeX:", "", textwrap.indent("\n".join(table.bibtex), "    ").rstrip()]
    return "\n".join([*lines, ""])


def _details(paper: Record, score_name: str | None = None) -> list[str]:
    """Return the lines under a title: the forecast with its reasons, or the score with a quoted sentence."""
    if "reasons" in paper:  # In a digest, a paper may have no forecast, and may have a library's reasons.
        why = [paper["why"][0].upper() + paper["why"][1:]] if "why" in paper else []
        return why + ([] if paper["score"] is None else forecast_lines(paper))
    if "bibtex" in paper:
        return [
            byline(paper),
            placed_sentence(paper),
            f"{paper['score']:.0%} likely to be missing: {paper['why']}",
        ]
    note = paper.get("passage") or paper.get("why", "")
    return [f"{score_name} {paper['score']:.3f}: {note}"]


def as_atom(table: pd.DataFrame) -> str:
    """Return a digest as an Atom feed, dated by `attrs["updated"]` and identified by `attrs["scope"]`.

    A paper has the same id in every feed, so a feed reader shows it once. An entry is dated by its paper,
    except in a digest of new papers. There it is dated today, or the reader would file it among the old ones.
    """
    updated = table.attrs["updated"]
    feed_id = f"urn:citelens:digest:{quote(table.attrs['scope'], safe='')}"
    feed = ElementTree.Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add_children(feed, title=table.attrs["about"], id=feed_id, updated=updated)
    _add_children(ElementTree.SubElement(feed, "author"), name="citelens")
    for paper in records(table):
        entry_id = paper["url"] or f"urn:citelens:paper:{quote(paper['paper_id'], safe='')}"
        month = paper["month"] or (paper["year"] and f"{paper['year']}-01")
        published = month and f"{month}-01T00:00:00Z"
        entry = ElementTree.SubElement(feed, "entry")
        _add_children(
            entry,
            title=paper["title"] or paper["paper_id"],
            id=entry_id,
            updated=published if published and "shown" not in table.attrs else updated,
            content=". ".join(_details(paper)),
        )
        if published:
            _add_children(entry, published=published)
        for author in paper["authors"]:
            _add_children(ElementTree.SubElement(entry, "author"), name=author)
        if paper["url"]:
            ElementTree.SubElement(entry, "link", href=paper["url"])
    ElementTree.indent(feed)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(feed, "unicode")}\n'


def _add_children(parent: ElementTree.Element, **texts: str) -> None:
    """Add an XML element for each keyword, holding its text."""
    for tag, text in texts.items():
        ElementTree.SubElement(parent, tag).text = escapes.printable(text)


def as_bibtex(table: pd.DataFrame) -> str:
    """Return a BibTeX entry for each distinct paper."""
    return "\n".join(bibtex_entries(records(table.drop_duplicates("paper_id"))))


def as_ris(table: pd.DataFrame) -> str:
    """Return an RIS record for each distinct paper."""
    return "\n".join(map(ris_record, records(table.drop_duplicates("paper_id"))))


REFERENCE_FORMATS = ("bibtex", "ris")  # These say where a paper was published, if the answer has that.
FORMATTERS: dict[str, Callable[[pd.DataFrame], str]] = {
    "json": as_json,
    "csv": as_csv,
    "markdown": as_markdown,
    "atom": as_atom,
    "bibtex": as_bibtex,
    "ris": as_ris,
}
