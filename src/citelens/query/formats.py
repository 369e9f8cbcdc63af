"""An answer as JSON, CSV, Markdown, an Atom feed or BibTeX."""

import io
import json
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

import pandas as pd

from citelens.io import escapes
from citelens.io.spreadsheet import write_rows
from citelens.text.names import given_and_family, is_initials, is_institution, normalize_text, surname

Record = dict[str, Any]
REASONS = 3


def records(table: pd.DataFrame) -> list[Record]:
    """Plain values, with None for what is missing, and a `url`."""
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return [row | {"url": _url(row)} for row in rows]


def _url(paper: Record) -> str | None:
    if paper["arxiv"]:
        return f"https://arxiv.org/abs/{quote(paper['arxiv'])}"
    return paper["doi"] and f"https://doi.org/{quote(paper['doi'])}"


def spell_reasons(reasons: list[Record], most: int = REASONS) -> list[str]:
    def name(reason: Record) -> str:
        return f"the section '{reason['name'][:60]}'" if reason["section"] else reason["name"].lower()

    return [f"x{reason['factor']:.2f} {name(reason)}" for reason in reasons[:most]]


def spell_forecast(paper: Record) -> str:
    return (
        f"{paper['expected']:.1f} citations expected (80%: {paper['low']} to {paper['high']}); "
        f"{paper['top_chance']:.0%} chance of the month's top tenth; "
        f"above {int(paper['percentile'])}% of recent papers"
    )


def as_json(table: pd.DataFrame) -> str:
    return json.dumps(records(table), indent=1) + "\n"


def as_csv(table: pd.DataFrame) -> str:
    def cell(name: str, value: Any) -> Any:
        value = spell_reasons(value) if name == "reasons" else value
        return (
            "; ".join(value)
            if isinstance(value, list)
            else round(value, 4)
            if isinstance(value, float)
            else value
        )

    file, header = io.StringIO(), [*table.columns, "url"]
    write_rows(file, header, ([cell(name, row[name]) for name in header] for row in records(table)))
    return file.getvalue()


def as_markdown(table: pd.DataFrame) -> str:
    lines = [f"{escapes.markdown(table.attrs['about'])}.", ""]
    for number, paper in enumerate(records(table), 1):
        title = escapes.markdown(paper["title"] or paper["paper_id"])
        lines.append(f"{number}. " + (f"[{title}]({paper['url']})" if paper["url"] else f"**{title}**"))
        lines += [f"    - {escapes.markdown(text)}" for text in _details(paper)]
    return "\n".join([*lines, ""])


def _details(paper: Record) -> list[str]:
    if "reasons" in paper:
        return [spell_forecast(paper), "; ".join(spell_reasons(paper["reasons"])), *paper.get("warnings", [])]
    return [f"Score {paper['score']:.3f}: {paper.get('passage') or paper.get('sentence', '')}"]


def as_atom(table: pd.DataFrame) -> str:
    def add(parent: ElementTree.Element, **children: str) -> ElementTree.Element:
        for name, text in children.items():
            ElementTree.SubElement(parent, name).text = escapes.printable(text)
        return parent

    papers, about = records(table), table.attrs["about"]
    updated = f"{table.attrs['month']}-01T00:00:00Z"
    feed = ElementTree.Element("feed", xmlns="http://www.w3.org/2005/Atom")
    add(feed, title=about, id=f"urn:citelens:digest:{quote(table.attrs['scope'], safe='')}", updated=updated)
    add(ElementTree.SubElement(feed, "author"), name="citelens")
    for paper in papers:
        name, summary = (
            paper["url"] or f"urn:citelens:paper:{quote(paper['paper_id'], safe='')}",
            ". ".join(_details(paper)),
        )
        entry = add(
            ElementTree.SubElement(feed, "entry"),
            title=paper["title"],
            id=name,
            updated=updated,
            content=summary,
        )
        for author in paper["authors"]:
            add(ElementTree.SubElement(entry, "author"), name=author)
        if paper["url"]:
            ElementTree.SubElement(entry, "link", href=paper["url"])
    ElementTree.indent(feed)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(feed, "unicode")}\n'


def _bibtex_name(name: str) -> str:
    """Spell a name so that BibTeX takes it for one author, and finds the family name."""
    if is_institution(name) or re.search(r"(?i)\band\b|,.*,", name):
        return f"{{{escapes.latex(name)}}}"
    given, family = given_and_family(name)
    if "," not in name and given and name.endswith(given[-1]) and is_initials(given[-1]):  # Okoro AB
        initials = " ".join(f"{letter}." for letter in "".join(given) if letter.isalpha())
        name = f"{' '.join(family)}, {initials}"
    return escapes.latex(name)


def as_bibtex(table: pd.DataFrame) -> str:
    entries: dict[str, str] = {}
    for paper in records(table.drop_duplicates("paper_id")):
        word = next((w for w in map(normalize_text, paper["title"].split()) if len(w) > 3), "")
        key = re.sub(
            "[^a-z0-9]", "", f"{''.join(map(surname, paper['authors'][:1]))}{paper['year'] or ''}{word}"
        )
        key += f"-{len(entries) + 1}" * (not key or key in entries)
        fields = {
            "title": f"{{{escapes.latex(paper['title'])}}}",
            "author": " and ".join(map(_bibtex_name, paper["authors"])),
            "year": paper["year"],
            "eprint": paper["arxiv"] and quote(paper["arxiv"]),
            "archiveprefix": paper["arxiv"] and "arXiv",
            "doi": paper["doi"] and quote(paper["doi"], safe="/():;<>"),
            "url": paper["url"],
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        entries[key] = f"@misc{{{key},\n{lines}}}\n"
    return "\n".join(entries.values())


EXPORTS: dict[str, Callable[[pd.DataFrame], str]] = {
    "json": as_json,
    "csv": as_csv,
    "markdown": as_markdown,
    "atom": as_atom,
    "bibtex": as_bibtex,
}
