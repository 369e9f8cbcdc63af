"""Score the PDF reader against publishers' JATS files of the same papers.

python benchmarks/journal_pdfs.py FOLDER [--differences]

FOLDER holds NAME.pdf beside NAME.xml, in any subfolders. Texts are compared by their letters and digits. A
marker is the text that cites a reference, such as "[3]". Markers are counted for each reference, in the
running text only. Headings of front and back matter, which PDFs and JATS treat differently, are left out.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lxml import etree
from rapidfuzz import fuzz, process

from citelens.parsing.files import read_file
from citelens.parsing.limits import UnreadableError
from citelens.parsing.record import Paper, Reference
from citelens.text.months import PATTERN, parse_month
from citelens.text.names import is_institution, normalize_text, surname

_BACK_MATTER = re.compile(
    r"abstract|summary$|reference|acknowledg|funding|competing|conflict|declaration|author|contribut|credit"
    r"|(?:data|code)(?:andcode)?avail|availability|supplement|supporting|additional|ethic|consent|informed"
    r"|institutional|abbreviation|disclosure|orcid|footnote|notes$|publisher|openaccess|appendix|associated"
    r"|electronic|highlights|graphical|correspond|peerreview"
)
Score = tuple[str, int, int]  # a measure, how many of its cases are right, and how many there are


def is_alike(one: str, other: str, min_ratio: int) -> bool:
    """Return whether two texts have nearly the same letters and digits. The ratio is from 0 to 100."""
    return fuzz.ratio(normalize_text(one), normalize_text(other)) >= min_ratio


def count_matches(wanted: list[str], found: list[str], min_ratio: int) -> int:
    """Count the wanted texts that are alike to a found one, using each found one once."""
    unused = list(map(normalize_text, found))
    for text in wanted:
        match = process.extractOne(normalize_text(text), unused, scorer=fuzz.ratio, score_cutoff=min_ratio)
        if match:
            del unused[match[2]]
    return len(found) - len(unused)


def score_front(pdf: Paper, jats: Paper, dates: set[tuple[str, str]]) -> Iterator[Score]:
    """Yield the scores of the front matter. `dates` has the year and month of each date of publication."""
    yield "title", is_alike(pdf.title, jats.title, 97), 1
    if people := [name for name in jats.authors if not is_institution(name)]:
        names = [normalize_text(name) for name in pdf.authors]
        has_everyone = all(any(surname(person) in name for name in names) for person in people)
        yield "all authors", has_everyone and len(names) == len(people), 1
    if jats.abstract:
        yield "abstract", is_alike(pdf.abstract, jats.abstract, 90), 1
    if jats.doi:
        yield "DOI", pdf.doi == jats.doi.lower(), 1
    yield "year", any(year == str(pdf.year) for year, _ in dates), 1
    yield "a month is given", bool(pdf.month), 1
    months = [parse_month("-".join(date)) for date in dates if re.fullmatch(PATTERN, "-".join(date))]
    if pdf.month and months:
        error = min(abs(parse_month(pdf.month) - month) for month in months)
        yield "the month is right", error == 0, 1
        yield "the month is at most one off", error <= 1, 1


def score_headings(pdf: Paper, jats: Paper) -> Iterator[Score]:
    """Yield the recall and the precision of the headings at all levels, and of the top-level ones."""
    for measure, max_level in (("headings", 100), ("top-level headings", 1)):
        wanted, found = headings_of(jats, max_level), headings_of(pdf, max_level)
        n_right = count_matches(wanted, found, 88)
        yield f"{measure}, recall", n_right, len(wanted)
        yield f"{measure}, precision", n_right, len(found)


def headings_of(paper: Paper, max_level: int) -> list[str]:
    """Return the headings down to this level, without numbers and without those of the back matter."""
    texts = (section.heading for section in paper.sections if (section.level or 1) <= max_level)
    headings = (re.sub(r"^[\d.]+ ", "", text) for text in texts if text)
    return [heading for heading in headings if not _BACK_MATTER.match(normalize_text(heading))]


def count_markers(paper: Paper) -> Counter[str | None]:
    """Count the linked markers of the running text, by their reference's key."""
    paragraphs = (p for section in paper.sections for p in section.paragraphs if not p.aside)
    return Counter(key for paragraph in paragraphs for _, _, key in paragraph.cites if key)


def words_of(reference: Reference) -> str:
    """Return the words by which a reference is known in the other format."""
    fields = [*reference.authors, reference.title, reference.venue, reference.volume, reference.page]
    text = reference.text or " ".join(filter(None, [*fields, str(reference.year or "")]))
    return " ".join(re.findall(r"\w+", text.lower()))


def score_references(pdf: Paper, jats: Paper) -> Iterator[Score]:
    """Yield the scores of the reference list, and the recall and the precision of the markers."""
    yield "at least half the references", 2 * len(pdf.references) >= len(jats.references), 1
    titles = [reference.title for reference in jats.references if reference.title]
    yield "reference titles", count_matches(titles, [r.title for r in pdf.references], 90), len(titles)
    true_words = {reference.key: words_of(reference) for reference in jats.references}
    wanted, in_pdf = count_markers(jats), count_markers(pdf)
    found = Counter[str | None]()
    for reference in pdf.references:
        words = words_of(reference)
        match = process.extractOne(words, true_words, scorer=fuzz.token_set_ratio, score_cutoff=60)
        found[match[2] if match else None] += in_pdf[reference.key]
    yield "markers, recall", (found & wanted).total(), wanted.total()
    yield "markers, precision", (found & wanted).total(), found.total()


def main(folder: Path, differences: bool) -> None:
    """Print each measure over the folder's pairs. A PDF that is refused counts as empty."""
    right, cases = Counter[str](), Counter[str]()
    for path in sorted(path for path in folder.rglob("*.pdf") if path.with_suffix(".xml").exists()):
        jats = read_file(path.with_suffix(".xml"))
        tree = etree.parse(path.with_suffix(".xml"), etree.XMLParser(resolve_entities=False, recover=True))
        elements = tree.iterfind("front/article-meta/pub-date")
        dates = {(date.findtext("year", ""), date.findtext("month", "").zfill(2)) for date in elements}
        try:
            pdf = read_file(path)
        except UnreadableError:
            pdf = Paper(id=path.stem, title="refused")
        scores = [*score_front(pdf, jats, dates), *score_headings(pdf, jats), *score_references(pdf, jats)]
        for measure, n_right, n_cases in scores:
            right[measure] += n_right
            cases[measure] += n_cases
        if differences:
            imperfect = [f"{name}: {part:d}/{whole}" for name, part, whole in scores if part < whole]
            print(path.name, *imperfect, sep="; ")
    for measure, n_cases in cases.items():
        print(f"{measure}: {right[measure]} of {n_cases} ({right[measure] / max(1, n_cases):.1%})")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    options.add_argument("--differences", action="store_true", help="list each paper's imperfect scores")
    main(**vars(options.parse_args()))
