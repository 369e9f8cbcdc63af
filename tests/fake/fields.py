"""Fake what arXiv, Semantic Scholar and OpenAlex tell of a whole field: listings, totals and references.

Replies have the services' shapes and limits. Only the fields that a request asks for are served.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from hashlib import sha1
from html import escape
from zlib import crc32

from fake.replies import NOT_FOUND, Reply
from fake.repositories import OAI, oai_error

BUDGET_SPENT = {"error": "Rate limit exceeded", "message": "Insufficient budget. Resets at midnight UTC."}
THROTTLED = {"message": "Too Many Requests. Please wait and try again or apply for a key.", "code": "429"}


@dataclass
class Work:
    """One paper as the services know it. An author is (name, id), and a reference is (key, title, year)."""

    key: str
    day: str
    title: str
    abstract: str = ""
    authors: list = field(default_factory=list)
    references: list = field(default_factory=list)
    cited_by: int = 0
    arxiv: str | None = None
    doi: str | None = None
    venue: str | None = None
    kind: str = "article"
    keywords: list = field(default_factory=list)
    revised: str | None = None  # This is the day of version 2.
    pdf: object = None  # This function returns the PDF of version 1.
    is_indexed: bool = True  # If not, neither citation service knows it yet.
    in_bucket: bool = True


class Field:
    """A field's works, served by the methods that are named after the services."""

    def __init__(self, works, cited=()):
        self.category = "cs:cs:CL"
        self.cited = cited  # OpenAlex knows these works too, by their ids, but they are not of the field.
        self.oai_page = 1300
        self.keys = {"semantic_scholar": "s2-key", "openalex": "openalex-key"}
        self.budget = {
            False: 1000,
            True: 10_000,
        }  # OpenAlex's list calls for the day, without and with a key.
        self.preprint_references = True  # Whether OpenAlex has the references of arXiv's papers.
        self.publish(works)

    def publish(self, works):
        """Make these the works that the services have."""
        self.works = works
        self._by_arxiv = {work.arxiv: work for work in works if work.arxiv}
        self._by_filter = defaultdict(dict)
        for work in (*self.cited, *works):
            self._by_filter["openalex"][openalex_id(work.key).lower()] = work
            self._by_filter["doi"][_primary_doi(work)] = work
            if work.arxiv:
                self._by_filter["locations.landing_page_url"][f"http://arxiv.org/abs/{work.arxiv}"] = work

    def arxiv_oai(self, server, request):
        query = request.query
        if "resumptionToken" in query:
            epoch, start, first, last = query["resumptionToken"].split("|")
            if int(epoch) != server.epoch or len(query) != 2:
                return oai_error("badResumptionToken")
        elif query["set"] != self.category or query.get("from", "2005-10") < "2005-10":
            return oai_error("badArgument")
        else:
            start, first, last = 0, query.get("from", "0"), query.get("until", "9")
        listed = [work for work in self._by_arxiv.values() if first <= (work.revised or work.day) <= last]
        if not listed:
            return oai_error("noRecordsMatch")
        end = int(start) + self.oai_page
        token = f"{server.epoch}|{end}|{first}|{last}" if end < len(listed) else ""
        records = "".join(map(_oai_record, listed[int(start) : end]))
        return Reply(
            OAI.format(f"<ListRecords>{records}<resumptionToken>{token}</resumptionToken></ListRecords>")
        )

    def arxiv(self, server, request):
        work = self._by_arxiv.get(re.fullmatch(r"/pdf/(.*)v1", request.path)[1])
        return Reply(work.pdf()) if work and work.pdf else NOT_FOUND

    def arxiv_bucket(self, server, request):
        work = self._by_arxiv.get(re.fullmatch(r"/arxiv/pdf/(\d{4})/(\1\.\d+)v1\.pdf", request.path)[2])
        return Reply(work.pdf()) if work and work.pdf and work.in_bucket else NOT_FOUND

    def semantic_scholar(self, server, request):
        if not (key := request.headers.get("x-api-key")):
            return Reply(THROTTLED, 429)
        if key != self.keys["semantic_scholar"]:
            return Reply({"message": "Forbidden"}, 403)
        found = [self._by_arxiv.get(name.removeprefix("ARXIV:")) for name in request.json["ids"]]
        found = [work if work and work.is_indexed else None for work in found]
        if len(found) > 500 or not any(found):
            return Reply({"error": "No valid paper ids given" if len(found) <= 500 else "Too many ids"}, 400)
        asked = {name.partition(".")[0] for name in request.query["fields"].split(",")} | {"paperId"}
        papers, room = [], server.nested_cap
        for work in found:
            paper = work and {
                "paperId": s2_id(work.key),
                "citationCount": work.cited_by,
                "referenceCount": len(work.references) + server.overstated,
                "authors": [{"authorId": str(number), "name": name} for name, number in work.authors],
            }
            if work and "references" in asked:
                served = work.references[: min(room, 1000)]
                paper["references"] = [{"paperId": s2_id(k), "title": t, "year": y} for k, t, y in served]
                room -= len(served)
            papers.append(paper and {name: value for name, value in paper.items() if name in asked})
        return Reply(papers)

    def openalex(self, server, request):
        key = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if key and key != self.keys["openalex"]:
            return Reply({"error": "Invalid or missing API key", "message": "API key not found"}, 401)
        filters = dict(part.split(":", 1) for part in request.query["filter"].split(","))
        per_page = int(request.query["per_page"])
        if len(request.target) > 4094 or per_page > 100 or any(v.count("|") > 99 for v in filters.values()):
            return Reply({"error": "Invalid query parameters error.", "message": "Too long"}, 400)
        cost = 10 if any(".search" in name for name in filters) else 1
        if self.budget[bool(key)] < cost:
            return Reply(BUDGET_SPENT, 429, (("Retry-After", "40000"),))
        self.budget[bool(key)] -= cost
        works = [work for work in self._matching(filters) if work.is_indexed]
        start = int(request.query.get("cursor", "*").strip("*") or 0)
        page = works[start : start + per_page]
        select = request.query["select"].split(",")
        results = [{name: whole[name] for name in select} for whole in map(self.openalex_work, page)]
        cursor = str(start + len(page)) if page and "cursor" in request.query else None
        return Reply(
            {"meta": {"count": len(works), "per_page": per_page, "next_cursor": cursor}, "results": results}
        )

    def _matching(self, filters):
        """Return the works with the given ids, or else those of the period. All but one subject match."""
        for name in ("openalex", "doi", "locations.landing_page_url"):
            if name in filters:
                return list(filter(None, map(self._by_filter[name].get, filters[name].lower().split("|"))))
        if "nothing" in filters.values():
            return []
        first, last = filters["from_publication_date"], filters.get("to_publication_date", "9")
        return [work for work in self.works if first <= work.day <= last]

    def openalex_work(self, work):
        """Return the work with every field that OpenAlex is asked for."""
        url, doi = f"https://openalex.org/{openalex_id(work.key)}", _primary_doi(work)
        positions = defaultdict(list)
        for position, word in enumerate(work.abstract.split()):
            positions[word].append(position)
        pages = [
            work.doi and f"https://doi.org/{work.doi}",
            work.arxiv and f"http://arxiv.org/abs/{work.arxiv}",
        ]
        source = work.venue and {"display_name": work.venue}
        locations = [{"landing_page_url": page, "source": source} for page in pages if page]
        references = work.references if self.preprint_references or not work.arxiv else []
        return {
            "id": url,
            "doi": doi and f"https://doi.org/{doi}",
            "ids": {"openalex": url},
            "title": work.title or None,
            "publication_date": work.day,
            "publication_year": int(work.day[:4]),
            "type": work.kind,
            "authorships": [
                {
                    "author": {"id": f"https://openalex.org/A{number}", "display_name": name},
                    "raw_author_name": name,
                }
                for name, number in work.authors
            ],
            "abstract_inverted_index": positions or None,
            "primary_location": locations[0] if locations else {"landing_page_url": None, "source": source},
            "locations": locations,
            "biblio": {"volume": None, "first_page": None},
            "keywords": [{"display_name": word} for word in work.keywords],
            "cited_by_count": work.cited_by,
            "counts_by_year": [],
            "referenced_works": [f"https://openalex.org/{openalex_id(key)}" for key, _, _ in references],
        }


def s2_id(key):
    return sha1(key.encode()).hexdigest()


def openalex_id(key):
    return f"W{int(s2_id(key)[:12], 16)}"


def _primary_doi(work):
    return work.doi or (work.arxiv and f"10.48550/arxiv.{work.arxiv}")


def _oai_record(work):
    days = [date.fromisoformat(day) for day in (work.day, work.revised) if day]
    versions = "".join(
        f'<version version="v{n}"><date>{day:%a, %d %b %Y} 19:18:42 GMT</date><size>9kb</size></version>'
        for n, day in enumerate(days, 1)
    )
    return (
        f"<record><header><identifier>oai:arXiv.org:{work.arxiv}</identifier><datestamp>{days[-1]}</datestamp>"
        f'</header><metadata><arXivRaw xmlns="http://arxiv.org/OAI/arXivRaw/"><id>{work.arxiv}</id>{versions}'
        f"<title>{escape(work.title)}</title><authors>{escape(', '.join(name for name, _ in work.authors))}"
        f"</authors><categories>cs.CL</categories>{f'<doi>{escape(work.doi)}</doi>' if work.doi else ''}"
        f"<abstract>{escape(work.abstract)}</abstract></arXivRaw></metadata></record>"
    )


def works_of(library, last_month):
    """Return the library's papers as works, moved in time so that the newest are of the integer month."""
    months = [12 * int(paper.month[:4]) + int(paper.month[5:]) - 1 for paper in library.papers]
    rows = {paper.title: row for row, paper in enumerate(library.papers)}
    works = []
    for row, paper in enumerate(library.papers):
        year, month = divmod(months[row] + last_month - max(months), 12)
        name = f"Ada {['Okoro', 'Lind', 'Chen', 'Ito', 'Park'][row % 5]}"
        works.append(
            Work(
                key=str(row),
                day=f"{year}-{month + 1:02d}-02",
                title=paper.title,
                abstract=paper.abstract,
                authors=[(name, crc32(name.encode())), ("Wei Wang", row % 2)],
                references=[(str(rows[cited.title]), cited.title, None) for cited in paper.references],
                cited_by=3 * len(library.citers[row]),
                arxiv=f"{year % 100:02d}{month + 1:02d}.{row:05d}",
                pdf=lambda row=row: library.typeset(row, "pdf"),
            )
        )
    return works
