"""Typeset a synthetic paper as an HTML page or a two-column PDF, for the real parsers to read back.

The page uses the classes of LaTeXML, the converter that makes arXiv's HTML. PDF sizes are in points.
"""

from html import escape
from itertools import groupby
from pathlib import Path

from reportlab.lib.enums import TA_CENTER, TA_JUSTIFY
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import BaseDocTemplate, Frame, FrameBreak, NextPageTemplate, PageTemplate
from reportlab.platypus import Paragraph as Block

from citelens.parsing.record import Paper, Paragraph, Reference


def _format_reference(reference: Reference) -> str:
    return escape(f"{', '.join(reference.authors)}. {reference.year}. {reference.title}. Synthetic Letters.")


def write_html(paper: Paper, path: Path) -> None:
    """Write the paper as an HTML page in which each citation marker links to its reference."""
    numbers = {reference.key: number for number, reference in enumerate(paper.references, 1)}

    def paragraph_html(paragraph: Paragraph) -> str:
        html = ""
        position = 0
        # A cite is (start, end, key). The cites of one marker, such as "[1, 2]", share their span.
        for (start, end), cites in groupby(paragraph.cites, lambda cite: cite[:2]):
            links = ", ".join(f'<a href="#bib.{key}">{numbers[key]}</a>' for _, _, key in cites)
            html += f'{escape(paragraph.text[position:start])}<cite class="ltx_cite">[{links}]</cite>'
            position = end
        return f'<p class="ltx_p">{html}{escape(paragraph.text[position:])}</p>'

    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(paper.title)}</title>',
        f'<article class="ltx_document"><h1 class="ltx_title_document">{escape(paper.title)}</h1>',
        *(
            f'<div class="ltx_authors"><span class="ltx_personname">{escape(a)}</span></div>'
            for a in paper.authors
        ),
        f'<div class="ltx_abstract"><p class="ltx_p">{escape(paper.abstract)}</p></div>',
    ]
    for section in paper.sections:
        heading = f'<span class="ltx_tag_section">{section.number} </span>{escape(section.heading)}'
        parts += [f'<section class="ltx_section"><h2 class="ltx_title_section">{heading}</h2>']
        parts += [*map(paragraph_html, section.paragraphs), "</section>"]
    parts += ['<section class="ltx_bibliography"><h2>References</h2><ol>']
    item = '<li class="ltx_bibitem" id="bib.{}"><span class="ltx_bibblock">{}</span></li>'
    parts += [item.format(reference.key, _format_reference(reference)) for reference in paper.references]
    path.write_text("\n".join([*parts, "</ol></section></article></html>"]), encoding="utf-8")


def write_pdf(paper: Paper, path: Path) -> None:
    """Write the paper as a PDF with a title block above two columns. Its bytes are reproducible."""
    text = ParagraphStyle(
        "text", fontName="Times-Roman", fontSize=10, leading=12, alignment=TA_JUSTIFY, spaceAfter=5
    )
    heading = ParagraphStyle(
        "heading", fontName="Times-Bold", fontSize=12, spaceBefore=12, spaceAfter=8, keepWithNext=1
    )
    title = ParagraphStyle(
        "title", fontName="Times-Bold", fontSize=15, leading=18, alignment=TA_CENTER, spaceAfter=14
    )
    story = [
        NextPageTemplate("later"),
        Block(escape(paper.title), title),
        Block(escape(", ".join(paper.authors)), ParagraphStyle("authors", text, alignment=TA_CENTER)),
        FrameBreak(),
        Block("Abstract", heading),
        Block(escape(paper.abstract), text),
    ]
    for section in paper.sections:
        story.append(Block(escape(f"{section.number} {section.heading}"), heading))
        story += [Block(escape(paragraph.text), text) for paragraph in section.paragraphs]
    if paper.references:
        story.append(Block("References", heading))
        story += [
            Block(f"[{number}] {_format_reference(entry)}", text)
            for number, entry in enumerate(paper.references, 1)
        ]

    def columns(height: int) -> list[Frame]:
        return [Frame(left, 70, 228, height) for left in (66, 302)]

    pages = [
        PageTemplate("first", [Frame(66, 450, 464, 100), *columns(370)]),
        PageTemplate("later", columns(480)),
    ]
    BaseDocTemplate(str(path), pagesize=(595, 620), pageTemplates=pages, invariant=1).build(story)
