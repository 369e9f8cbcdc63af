"""Hold the synthetic papers with the ids and in the formats that each fake repository serves."""

from collections import defaultdict
from functools import cache
from html import escape

from citelens.demo.typeset import write_html, write_pdf
from citelens.parsing.record import Paper


class Library:
    """The papers, their ids at arXiv, bioRxiv and the ACL Anthology, and the papers that cite them.

    A paper is named by its row, its position in `papers`. `typeset(row, kind)` returns its HTML or PDF.
    """

    def __init__(self, records, folder):
        self.papers = [Paper(**record) for record in records]
        self.arxiv = [f"{p.month[2:4]}{p.month[5:]}.{row:05d}" for row, p in enumerate(self.papers)]
        self.dois = [f"10.1101/{row:06d}" for row in range(len(records))]
        self.acl = [
            f"P{p.month[2:4]}-{1000 + row}" if p.month < "2020" else f"{p.month[:4]}.acl-1.{row}"
            for row, p in enumerate(self.papers)
        ]
        rows = {paper.title: row for row, paper in enumerate(self.papers)}
        self.citers = defaultdict(list)
        for row, paper in enumerate(self.papers):
            for reference in paper.references:
                self.citers[rows[reference.title]].append(row)

        @cache
        def typeset(row, kind):
            write = {"html": write_html, "pdf": write_pdf}[kind]
            file = folder / f"{row}.{kind}"
            write(self.papers[row], file)
            return file.read_bytes()

        self.typeset = typeset

    def versions(self, row):
        """Return the paper's number of versions. Every third paper was revised."""
        return 2 if row % 3 == 0 else 1

    def jats(self, row, version=1):
        """Return the paper as bioRxiv's JATS XML."""
        paper = self.papers[row]
        link = '<xref ref-type="bibr" rid="{0}">{0}</xref>'
        sections = "".join(
            f"<sec><title>{s.heading}</title>{_paragraphs(s, link)}</sec>" for s in paper.sections
        )
        references = "".join(
            f'<ref id="{r.key}"><element-citation><article-title>{r.title}</article-title>'
            "</element-citation></ref>"
            for r in paper.references
        )
        return (
            f'<article><front><article-meta><article-id pub-id-type="doi">{self.dois[row]}</article-id>'
            '<contrib contrib-type="author"><name><surname>Author</surname><given-names>Synthetic'
            "</given-names></name></contrib>"
            f"<article-version>1.{version}</article-version></article-meta></front>"
            f"<body>{sections}</body><back><ref-list>{references}</ref-list></back></article>"
        ).encode()

    def highwire(self, row):
        """Return the paper as a page of bioRxiv's web site, which runs on HighWire."""
        link = '<a class="xref-bibr" href="#{0}">{0}</a>'
        sections = "".join(
            f'<div class="section"><h2>{s.heading}</h2>{_paragraphs(s, link)}</div>'
            for s in self.papers[row].sections
        )
        return f'<html><body><div class="article fulltext-view">{sections}</div></body></html>'.encode()


def _paragraphs(section, link):
    """Return a section's paragraphs as markup, with each citation in the format `link`."""
    return "".join(
        f"<p>{escape(p.text.partition('[')[0])}{', '.join(link.format(key) for _, _, key in p.cites)}</p>"
        for p in section.paragraphs
    )
