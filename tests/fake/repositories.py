"""Fake arXiv, bioRxiv, the ACL Anthology, GitHub, Wikipedia and the hosts of the label sets.

The fake server calls the function that has the service's name. A row is a paper's position in its library.
"""

import bz2
import io
import re
import tarfile
import zlib
from collections import defaultdict
from datetime import date

from fake.replies import NOT_FOUND, Reply, redirect

OAI = '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">{}</OAI-PMH>'
FEED = (
    '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">'
    "<opensearch:totalResults>{}</opensearch:totalResults>{}</feed>"
)
CATEGORIES = ("biochemistry", "plant biology", "pharmacology and toxicology")


def oai_error(code):
    """Return an OAI-PMH error, which has status 200."""
    return Reply(OAI.format(f'<error code="{code}">{code}</error>'))


def arxiv_oai(server, request):
    """List the papers of cs.CL, 100 to a page."""
    library, query = server.library, request.query
    if "resumptionToken" in query:
        epoch, start = map(int, query["resumptionToken"].split(":"))
        if epoch != server.epoch or len(query) != 2:
            return oai_error("badResumptionToken")
    elif query["verb"] == "GetRecord":
        start = library.arxiv.index(query["identifier"].removeprefix("oai:arXiv.org:"))
    elif query.get("from", "2005-10") < "2005-10":
        return oai_error("badArgument")
    elif query["set"] == "cs:cs:CL" and query["metadataPrefix"] == "arXivRaw":
        start = 0
    else:
        return oai_error("badArgument")
    records = ""
    for row in range(start, min(start + 100, len(library.papers))):
        first = date.fromisoformat(library.papers[row].month + "-15")
        dates = [first, date(2024, 5, 6)][: library.versions(row)]
        versions = "".join(
            f'<version version="v{n}"><date>{day:%a, %d %b %Y} 19:18:42 GMT</date><size>9kb</size></version>'
            for n, day in enumerate(dates, 1)
        )
        paper, revised = library.papers[row], len(dates) > 1
        records += (
            f"<record><header><datestamp>{dates[-1]}</datestamp></header><metadata>"
            f'<arXivRaw xmlns="http://arxiv.org/OAI/arXivRaw/"><id>{library.arxiv[row]}</id>{versions}'
            f"<title>{'Revised' if revised else paper.title}</title><categories>cs.CL</categories>"
            f"<authors>{'A and B' if revised else paper.authors[0]}</authors>"
            f"<abstract>{paper.abstract}{' Accepted.' if revised else ''}</abstract>"
            "</arXivRaw></metadata></record>"
        )
    token = f"{server.epoch}:{start + 100}" if start + 100 < len(library.papers) else ""
    return Reply(
        OAI.format(f"<ListRecords>{records}<resumptionToken>{token}</resumptionToken></ListRecords>")
    )


def arxiv_api(server, request):
    """Return the title, abstract and author of the requested versions, as an Atom feed."""
    names = request.query["id_list"].split(",")
    entries = ""
    names = [name for name in names if name[:-2] in server.library.arxiv]
    for name in names[: min(int(request.query.get("max_results", 10)), server.page_size or 2000)]:
        paper = server.library.papers[server.library.arxiv.index(name[:-2])]
        entries += (
            f"<entry><id>http://arxiv.org/abs/{name}</id><title>{paper.title}</title>"
            f"<summary>{paper.abstract}{'' if name.endswith('v1') else ' Accepted.'}</summary>"
            f"<author><name>{paper.authors[0]}</name></author></entry>"
        )
    return Reply(FEED.format(len(names), entries))


def arxiv(server, request):
    """Serve version 1 of a paper. Every fourth paper has no HTML."""
    kind, name = re.fullmatch(r"/(html|pdf)/(.*)v1", request.path).groups()
    row = server.library.arxiv.index(name)
    return NOT_FOUND if kind == "html" and row % 4 == 0 else Reply(server.library.typeset(row, kind))


def arxiv_bucket(server, request):
    """Serve version 1 of a paper as PDF."""
    name = re.fullmatch(r"/arxiv/pdf/(\d{4})/(\1\.\d+)v1\.pdf", request.path)[2]
    return Reply(server.library.typeset(server.library.arxiv.index(name), "pdf"))


def ar5iv(server, request):
    """Serve a paper's HTML. Paper 7 is redirected to its abstract page."""
    name = request.path.removeprefix("/html/")
    row = server.library.arxiv.index(name)
    return (
        redirect(f"{server.url}/abs/{name}", 307) if row == 7 else Reply(server.library.typeset(row, "html"))
    )


def biorxiv_message(status):
    """Return a reply of bioRxiv's API with this status and no papers."""
    return Reply({"messages": [{"status": status}], "collection": []})


def biorxiv_api(server, request):
    """List the versions that were posted between two dates, 30 to a page."""
    first, last, cursor = re.fullmatch(r"/details/biorxiv/(.{10})/(.{10})/(\d+)/json", request.path).groups()
    date.fromisoformat(last)
    rows = [
        {
            "doi": doi,
            "title": paper.title if version == 1 else "Revised",
            "authors": "Author, S.; Other, A. N.",
            "date": f"{paper.month}-1{version}",
            "version": str(version),
            "category": CATEGORIES[row % 3],
            "jatsxml": f"{server.url}/content/early/{row}v{version}.source.xml",
            "abstract": f"Abstract{paper.abstract}\n\nO_FIG O_LINKSMALLFIG WIDTH=200 M_FIG C_FIG",
            "published": f"10.5555/journal.{row}" if row % 5 == 0 else "NA",
        }
        for row, (doi, paper) in enumerate(zip(server.library.dois, server.library.papers, strict=True))
        for version in range(1, server.library.versions(row) + 1)
        if first <= f"{paper.month}-1{version}" <= last
    ]
    if (category := request.query.get("category", "").replace("_", " ")) in CATEGORIES:
        rows = [row for row in rows if row["category"] == category]
    page = rows[int(cursor) :][: server.page_size or 30]
    message = {
        "status": "ok",
        "cursor": cursor,
        "count": len(page),
        "total": str(len(rows) + server.overstated),
    }
    return Reply({"messages": [message], "collection": page}) if page else biorxiv_message("no posts found")


def biorxiv(server, request):
    """Serve version 1 of a paper as JATS XML or as HTML."""
    if jats := re.fullmatch(r"/content/early/(\d+)v1\.source\.xml", request.path):
        return Reply(server.library.jats(int(jats[1])))
    doi = re.fullmatch(r"/content/(.*)v1\.full", request.path)[1]
    return Reply(server.library.highwire(server.library.dois.index(doi)))


def anthology(server, request):
    """Serve a PDF. A revised paper's current PDF differs from its first."""
    name, first = re.fullmatch(r"/(.*?)(v1)?\.pdf", request.path).groups()
    row = server.library.acl.index(name)
    return Reply(server.library.typeset(row if first or server.library.versions(row) == 1 else 0, "pdf"))


def archive(files):
    """Return a gzipped tar archive of the files, with a commit id as GitHub adds it."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", pax_headers={"comment": "0123abc"}) as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return Reply(packed.getvalue())


def github(server, request):
    """Serve the repository of the CL-SciSumm labels, or that of the Anthology's metadata."""
    if "scisumm" in request.path:
        line = "Citation Text: {} | Reference Offset: 1 | Discourse Facet: {}_Citation |\n"
        text = line.format("the open problem", "Aim") + line.format("we compare the score", "Result")
        return archive(
            {"s/data/Training-Set-2017/A/annotation/A.ann.txt": text, "s/data/Test/B.ann.txt": "x"}
        )
    library = server.library
    papers = defaultdict(str)
    for row, (name, paper) in enumerate(zip(library.acl, library.papers, strict=True)):
        old = name[0] == "P"
        crc = f"{zlib.crc32(library.typeset(row, 'pdf')):08x}"
        revised = f'<revision id="1" hash="{crc}"/>' if library.versions(row) > 1 else ""
        current = "00000000" if revised else crc
        pdf = f'<url hash="{current}">{name}</url>' if old else f'<pdf hash="{current}"/>'
        papers[name.partition("-")[0], paper.month[:4]] += (
            f'<paper id="{row}"><title><fixed-case>S</fixed-case>{paper.title[1:]}</title>'
            f"<author><first>Synthetic</first><last>Author</last></author>{pdf}{revised}"
            "<abstract>One paragraph.<par/>Another.</abstract></paper>"
        )
    files = {}
    for (name, year), entries in papers.items():
        new_fields = {"P18": "<month>6</month>", "P19": ""}.get(
            name, "<month>6–8 July</month><venue>acl</venue>"
        )
        files[f"a/data/xml/{name}.xml"] = (
            f'<collection id="{name}"><volume id="1"><meta><year>{year}</year>{new_fields}</meta>'
            f"<frontmatter/>{entries}</volume></collection>"
        )
    files["a/data/xml/W18.xml"] = (
        '<collection id="W18"><volume id="3"><meta><year>2018</year></meta><paper id="4"><title>Away</title>'
        "<url>http://example.org/4.pdf</url></paper></volume></collection>"
    )
    return archive(files | {"a/README.md": "", "../../escaped.xml": ""})


def wikipedia(server, request):
    """Serve the list of an export's files, or a byte range of one. This month has no export yet."""
    exported, name = re.fullmatch(r"/(.{10})/xml/bzip2/(.*)", request.path).groups()
    if exported == f"{date.today():%Y-%m}-01":
        return NOT_FOUND
    if name == "SHA256SUMS":
        return Reply("".join(f"{'0' * 64}  enwiki-{exported}-p{p}p{p + 7}.xml.bz2\n" for p in (10, 2)))
    page = "<page><title>T</title><ns>{}</ns><id>1</id><revision><text>{}</text></revision></page>"
    pages = page.format(0, "#REDIRECT [[moved]]") + page.format(1, "chatter")
    shard = name.split("-")[-1].partition(".")[0]
    pages += "".join(
        page.format(0, f"{shard} {{{{box}}}} [[Tree|graph]] w{n * 7919} model") for n in range(200)
    )
    packed = bz2.compress(
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{pages}</mediawiki>'.encode()
    )
    first, last = map(int, request.headers["Range"].removeprefix("bytes=").split("-"))
    return Reply(packed[first : last + 1], 206 if first < len(packed) else 416)


def nlm(server, request):
    """Serve the list of labelled section headings."""
    return Reply("INTRODUCTION|BACKGROUND|N|2010\nMETHODS|METHODS|N|2010\nRESULTS|RESULTS|N|2010\n")


def teufel(server, request):
    """Serve the archive of Teufel's labelled citation sentences."""
    sentences = "".join(
        f'<S>{text} <REF CFunc="{label}">X</REF></S>'
        for text, label in (
            ("an important goal", "PMot"),
            ("we apply the algorithm", "PUse"),
            ("the outcome", "PSup"),
        )
    )
    return archive({"CFC/1.cfc-scixml": f"<PAPER>{sentences}</PAPER>", "CFC/._1.cfc-scixml": "\0"})


def scicite(server, request):
    """Serve the archive of SciCite's labelled citation sentences."""
    example = '{"string": "we use it", "label": "method"}'
    return archive({"scicite/train.jsonl": example, "scicite/scaffolds/sections-scaffold-train.jsonl": "{}"})
