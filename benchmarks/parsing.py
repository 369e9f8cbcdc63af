"""The readers on real files: agreement with GROBID, what the markup readers keep, and speed.

python benchmarks/parsing.py SAMPLES [--differences]

SAMPLES holds PDFs, GROBID output of the same names (*.tei.xml), HTML and JATS, in any subfolders.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from lxml import etree, html
from pdfminer.high_level import extract_text
from rapidfuzz import fuzz

from citelens.config.parsing import PdfLibrary
from citelens.parsing.files import read_file
from citelens.parsing.limits import UnreadableError
from citelens.parsing.record import Paper
from citelens.text.names import normalize_text

CONTEXT = 25  # letters before a marker, by which its place is found in the other parser's text


def readable(paths: list[Path]) -> Iterator[tuple[Path, Paper]]:
    for path in paths:
        try:
            yield path, read_file(path)
        except UnreadableError as error:
            print(f"  refused {path.name}: {error}")


def markers(paper: Paper) -> tuple[str, list[tuple[int, int, str]]]:
    """The folded prose, and each linked marker's span in it with its reference's key."""
    text, found = "", []
    for paragraph in (p for section in paper.sections for p in section.paragraphs if not p.aside):
        for start, end, key in paragraph.cites:
            span = (len(text) + len(normalize_text(paragraph.text[:place])) for place in (start, end))
            found += [(*span, key)] if key else []
        text += normalize_text(paragraph.text)
    return text, found


def compare(ours: Paper, theirs: Paper) -> Iterator[tuple[str, bool, str]]:
    """(measure, whether we agree, what GROBID has)"""
    headings = {(s.number, normalize_text(s.heading)) for s in ours.sections if s.level == 1}
    for section in theirs.sections:
        if section.number and section.number.isdigit():
            # GROBID sometimes joins a heading and its first subheading: "Model 2.1 Overview".
            own = normalize_text(section.heading.split(f" {section.number}.1 ")[0])
            alike = (n == section.number and fuzz.ratio(h, own) >= 85 for n, h in headings)
            yield "numbered top-level headings", any(alike), f"{section.number} {section.heading}"
    same = {}
    for reference in theirs.references:
        if title := normalize_text(reference.title):
            same[reference.key] = {
                r.key for r in ours.references if fuzz.ratio(normalize_text(r.title), title) >= 90
            }
            yield "reference titles", bool(same[reference.key]), reference.title
    (our_text, our_markers), (text, their_markers) = markers(ours), markers(theirs)
    for start, end, key in their_markers:
        # The marker is looked for with the letters before it or, failing that, with those after it.
        probes = ((max(0, start - CONTEXT), end), (start, end + CONTEXT))
        places = [
            (m.start() + start - a) for a, b in probes for m in re.finditer(re.escape(text[a:b]), our_text)
        ]
        keys = {k for s, e, k in our_markers for place in places if s < place + end - start and place < e}
        shown = f"{text[max(0, start - CONTEXT) : start]} [{text[start:end]}]"
        cause = "not in our prose" if not places else "no link" if not keys else "another title"
        yield "linked markers", bool(keys & same.get(key, set())), f"{shown} ({cause})"


def against_grobid(samples: Path, library: PdfLibrary, differences: bool) -> None:
    pdfs = {path.stem: path for path in samples.rglob("*.pdf")}
    pairs = [(pdfs[n], tei) for tei in sorted(samples.rglob("*.tei.xml")) if (n := tei.name[:-8]) in pdfs]
    agreed, total = Counter[str](), Counter[str]()
    for pdf, tei in pairs:
        for measure, agrees, what in compare(read_file(pdf, library), read_file(tei)):
            agreed[measure] += agrees
            total[measure] += 1
            if differences and not agrees:
                print(f"  {pdf.stem}, {measure}: {what}")
    report(f"GROBID's findings that {library} shares, on {len(pairs)} PDFs", agreed, total)


def against_markup(samples: Path, differences: bool) -> None:
    """The markup is counted by XPath, apart from the readers. A link counts wherever it stands."""
    has = "contains(concat(' ', @class, ' '), ' {} ')".format
    levels = " or ".join(
        has(f"ltx_{name}") for name in ("section", "subsection", "subsubsection", "paragraph", "appendix")
    )
    forms = {
        "HTML": (
            [path for path in samples.rglob("*") if path.suffix in (".html", ".xhtml")],
            html.HTMLParser(encoding="utf-8"),
            f"//*[{levels}] | //div[{has('fulltext-view')}]//div[({has('section')} or {has('subsection')})"
            f" and not(ancestor-or-self::*[{has('abstract')} or {has('ref-list')}])]",
            f"//*[{has('ltx_document')}]//a[contains(@href, '#bib.')]"
            f"[not(ancestor::*[{has('ltx_bibliography')}])]"
            f" | //a[{has('xref-bibr')}]",
        ),
        "JATS": (
            [path for path in samples.rglob("*.xml") if b"<article-meta" in path.read_bytes()],
            etree.XMLParser(resolve_entities=False),
            "/article/body//sec | /article/back//sec | /article/back//app | /article/back/ack",
            "/article/*[not(self::sub-article)]//xref[@ref-type='bibr']",
        ),
    }
    for name, (paths, parser, sections, links) in forms.items():
        kept, total, n_files = Counter[str](), Counter[str](), 0
        for path, paper in readable(sorted(paths)):
            tree, n_files = etree.parse(path, parser), n_files + 1
            known = {reference.key for reference in paper.references}
            targets = (
                link.get("rid") or link.get("href", "").partition("#")[2] for link in tree.xpath(links)
            )
            wanted = Counter(key if key in known else None for target in targets for key in target.split())
            found = Counter(key for s in paper.sections for p in s.paragraphs for _, _, key in p.cites)
            n_sections = len(tree.xpath(sections))
            own = {
                "sections": min(n_sections, len(paper.sections)),
                "citation links": (wanted & found).total(),
            }
            whole = {"sections": n_sections, "citation links": wanted.total()}
            kept.update(own)
            total.update(whole)
            if differences and own != whole:
                print(f"  {path.name}: {own} of {whole}")
        report(f"Kept of the markup, on {n_files} {name} files", kept, total)


def speed(samples: Path) -> None:
    pdfs = [path for path, _ in readable(sorted(samples.rglob("*.pdf")))]
    work: dict[str, Callable[[Path], object]] = {
        "whole parse": read_file,
        "pdfminer.six extract_text": extract_text,
    }
    seconds = dict.fromkeys(work, 0.0)
    for path in pdfs:  # in turns, so that both meet the same load
        for name, function in work.items():
            start = time.process_time()
            function(path)
            seconds[name] += (time.process_time() - start) / len(pdfs)
    print(f"CPU-seconds a paper, on {len(pdfs)} PDFs")
    for name, value in seconds.items():
        print(f"  {name}: {value:.4f} ({value / seconds['whole parse']:.1f}x)")


def report(title: str, part: Counter[str], whole: Counter[str]) -> None:
    print(title)
    for name, count in whole.items():
        print(f"  {name}: {part[name]} of {count} ({part[name] / count:.1%})")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("samples", type=Path)
    options.add_argument("--differences", action="store_true", help="list each disagreement")
    arguments = options.parse_args()
    against_grobid(arguments.samples, "pdfium", arguments.differences)
    against_grobid(arguments.samples, "pdfminer", False)
    against_markup(arguments.samples, arguments.differences)
    speed(arguments.samples)
