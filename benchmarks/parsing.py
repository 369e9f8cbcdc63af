"""Measure the file readers on real papers: agreement with GROBID, recall of the markup, and speed.

python benchmarks/parsing.py SAMPLES [--differences] [--only-speed] [--time-every N]

SAMPLES holds PDFs, GROBID's output for them under the same names (*.tei.xml), HTML and JATS, in any
subfolders. GROBID is the standard tool for parsing scientific PDFs. A marker is the text that cites a
reference, such as "[3]", and it is linked if the reader found which reference that is.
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

CONTEXT_CHARS = 25  # A marker is found in the other parser's text by this many letters beside it.


def readable(paths: list[Path]) -> Iterator[tuple[Path, Paper]]:
    """Yield each readable file with its paper, and print why each of the others was refused."""
    for path in paths:
        try:
            yield path, read_file(path)
        except UnreadableError as error:
            print(f"  refused {path.name}: {error}")


def markers(paper: Paper) -> tuple[str, list[tuple[int, int, str]]]:
    """Return the body as lower-case letters and digits, and each linked marker in it as (start, end, key)."""
    text = ""
    found = []
    for section in paper.sections:
        for paragraph in section.paragraphs:
            if paragraph.aside:
                continue
            for start, end, key in paragraph.cites:
                if key:
                    new_start = len(text) + len(normalize_text(paragraph.text[:start]))
                    new_end = len(text) + len(normalize_text(paragraph.text[:end]))
                    found.append((new_start, new_end, key))
            text += normalize_text(paragraph.text)
    return text, found


def compare(ours: Paper, theirs: Paper) -> Iterator[tuple[str, bool, str]]:
    """Yield (measure, whether we agree, description) for each heading, reference and marker of GROBID's."""
    headings = {(s.number, normalize_text(s.heading)) for s in ours.sections if s.level == 1}
    for section in theirs.sections:
        if section.number and section.number.isdigit():
            # GROBID sometimes joins a heading and its first subheading: "Model 2.1 Overview".
            expected = normalize_text(section.heading.split(f" {section.number}.1 ")[0])
            agrees = any(
                number == section.number and fuzz.ratio(heading, expected) >= 85
                for number, heading in headings
            )
            yield "numbered top-level headings", agrees, f"{section.number} {section.heading}"

    matching_keys = {}  # for each of GROBID's references, the keys of ours that have its title
    for reference in theirs.references:
        if title := normalize_text(reference.title):
            matching_keys[reference.key] = {
                r.key for r in ours.references if fuzz.ratio(normalize_text(r.title), title) >= 90
            }
            yield "reference titles", bool(matching_keys[reference.key]), reference.title

    our_text, our_markers = markers(ours)
    text, their_markers = markers(theirs)
    for start, end, key in their_markers:
        # The marker is looked for in our text with the letters before it, and with those after it.
        context_start = max(0, start - CONTEXT_CHARS)
        positions = []
        for probe_start, probe_end in ((context_start, end), (start, end + CONTEXT_CHARS)):
            for match in re.finditer(re.escape(text[probe_start:probe_end]), our_text):
                positions.append(match.start() + start - probe_start)
        our_keys = {
            our_key
            for our_start, our_end, our_key in our_markers
            for position in positions
            if our_start < position + end - start and position < our_end
        }
        if not positions:
            cause = "not in our prose"
        elif not our_keys:
            cause = "no link"
        else:
            cause = "another title"
        description = f"{text[context_start:start]} [{text[start:end]}] ({cause})"
        yield "linked markers", bool(our_keys & matching_keys.get(key, set())), description


def against_grobid(samples: Path, library: PdfLibrary, differences: bool) -> None:
    """Print the share of GROBID's headings, references and markers that our PDF reader also finds."""
    pdfs = {path.stem: path for path in samples.rglob("*.pdf")}
    pairs = []
    for tei in sorted(samples.rglob("*.tei.xml")):
        name = tei.name.removesuffix(".tei.xml")
        if name in pdfs:
            pairs.append((pdfs[name], tei))
    agreed, total = Counter[str](), Counter[str]()
    for pdf, tei in pairs:
        for measure, agrees, what in compare(read_file(pdf, library), read_file(tei)):
            agreed[measure] += agrees
            total[measure] += 1
            if differences and not agrees:
                print(f"  {pdf.stem}, {measure}: {what}")
    report(f"GROBID's findings that {library} shares, on {len(pairs)} PDFs", agreed, total)


def against_markup(samples: Path, differences: bool) -> None:
    """Print the share of the sections and citation links in HTML and JATS files that the readers find.

    The markup is counted by XPath, independently of the readers. A link counts wherever it stands.
    """
    has = "contains(concat(' ', @class, ' '), ' {} ')".format
    levels = " or ".join(
        has(f"ltx_{name}") for name in ("section", "subsection", "subsubsection", "paragraph", "appendix")
    )
    # Each format has its files, its parser, and the XPaths of its sections and of its citation links.
    formats = {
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
    for name, (paths, parser, sections, links) in formats.items():
        recovered, total, n_files = Counter[str](), Counter[str](), 0
        for path, paper in readable(sorted(paths)):
            tree = etree.parse(path, parser)
            n_files += 1
            known = {reference.key for reference in paper.references}
            targets = (
                link.get("rid") or link.get("href", "").partition("#")[2] for link in tree.xpath(links)
            )
            wanted = Counter(key if key in known else None for target in targets for key in target.split())
            found = Counter(key for s in paper.sections for p in s.paragraphs for _, _, key in p.cites)
            n_sections = len(tree.xpath(sections))
            in_record = {
                "sections": min(n_sections, len(paper.sections)),
                "citation links": (wanted & found).total(),
            }
            in_markup = {"sections": n_sections, "citation links": wanted.total()}
            recovered.update(in_record)
            total.update(in_markup)
            if differences and in_record != in_markup:
                print(f"  {path.name}: {in_record} of {in_markup}")
        report(f"Recovered from the markup, on {n_files} {name} files", recovered, total)


def speed(samples: Path, step: int) -> None:
    """Print the CPU time per PDF of our whole parse, and of pdfminer.six's text extraction alone."""
    pdfs = [path for path, _ in readable(sorted(samples.rglob("*.pdf"))[::step])]
    work: dict[str, Callable[[Path], object]] = {
        "whole parse": read_file,
        "pdfminer.six extract_text": extract_text,
    }
    seconds = dict.fromkeys(work, 0.0)
    for path in pdfs:  # The two take turns, so that both meet the same load.
        for name, function in work.items():
            start = time.process_time()
            function(path)
            seconds[name] += (time.process_time() - start) / len(pdfs)
    print(f"CPU-seconds a paper, on {len(pdfs)} PDFs")
    for name, value in seconds.items():
        print(f"  {name}: {value:.4f} ({value / seconds['whole parse']:.1f}x)")


def report(title: str, part: Counter[str], whole: Counter[str]) -> None:
    """Print each count in `part` as a share of the same count in `whole`."""
    print(title)
    for name, count in whole.items():
        print(f"  {name}: {part[name]} of {count} ({part[name] / count:.1%})")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("samples", type=Path)
    options.add_argument("--differences", action="store_true", help="list each disagreement")
    options.add_argument("--only-speed", action="store_true", help="for a folder that holds only PDFs")
    options.add_argument("--time-every", type=int, default=1, metavar="N", help="time only every Nth PDF")
    arguments = options.parse_args()
    if not arguments.only_speed:
        against_grobid(arguments.samples, "pdfium", arguments.differences)
        against_grobid(arguments.samples, "pdfminer", False)
        against_markup(arguments.samples, arguments.differences)
    speed(arguments.samples, arguments.time_every)
