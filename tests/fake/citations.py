"""Fake the APIs of Semantic Scholar and OpenAlex, with their limits and their silent truncation.

A "work" is a service's record of a paper, and a "citer" is a paper that cites it.
"""

from fake.replies import NOT_FOUND, Reply


def works_of(library):
    """Map each external id to a work's id and its citers, each of which is (ids, date, year).

    Paper 9 is unknown to the services. Every other paper also has two citers from outside the library.
    """
    works = {}
    for row, paper in enumerate(library.papers):
        ids = (f"arxiv:{library.arxiv[row]}", f"doi:{library.dois[row]}", f"acl:{library.acl[row]}".lower())
        year = int(paper.month[:4])
        citers = [
            ({"ArXiv": library.arxiv[r], "DOI": library.dois[r]}, f"{library.papers[r].month}-15", 0)
            for r in library.citers[row]
        ]
        citers += [({"DOI": f"10.5555/year.{row}"}, None, year + 1), ({}, f"{year + 1}-12-02", year + 1)]
        if row != 9:
            works |= dict.fromkeys(ids, (f"W{row}", citers))
    return works


def _s2_citer(citer):
    ids, day, year = citer
    return {"paperId": None, "externalIds": ids or None, "publicationDate": day, "year": year or int(day[:4])}


def semantic_scholar(server, request):
    """Answer a request for a batch of papers, or for a page of one paper's citations."""
    query = request.query
    by_work = dict(server.works.values())
    if request.path == "/paper/batch":
        ids = request.json["ids"]
        found = [(name, by_work[name]) if name in by_work else server.works.get(name.lower()) for name in ids]
        if len(ids) > 500 or not any(found):
            return Reply({"error": "No valid paper ids given" if len(ids) <= 500 else "Too many ids"}, 400)
        papers = []
        room = server.nested_cap
        for work in found:
            papers.append(work and {"paperId": work[0], "citationCount": len(work[1]) + server.overstated})
            if work and "citations." in query["fields"]:
                papers[-1]["citations"] = [_s2_citer(citer) for citer in work[1][: min(1000, room)]]
                room -= len(papers[-1]["citations"])
        return Reply(papers)
    offset, limit = int(query["offset"]), int(query["limit"])
    if offset + limit >= 10_000 or limit > 1000:
        return Reply({"error": "offset + limit must be < 10000"}, 400)
    first, last = query.get("publicationDateOrYear", "0:9").split(":")
    citers = by_work[request.path.split("/")[2]]
    citers = [citer for citer in citers if first <= (citer[1] or f"{citer[2]}-01-01") <= last]
    page = citers[offset:][: min(limit, server.page_size or limit)]
    more = {"next": offset + len(page)} if offset + len(page) < len(citers) else {}
    return Reply({"offset": offset, **more, "data": [{"citingPaper": _s2_citer(citer)} for citer in page]})


def _openalex_work(server, name):
    """Return the work of an external id. A merged work has its publication's DOI, and the id's page."""
    work_id, citers = server.works[name]
    kind, _, value = name.partition(":")
    doi = f"10.48550/arxiv.{value}" if kind == "arxiv" else value
    page = f"http://arxiv.org/abs/{value}" if kind == "arxiv" else f"https://doi.org/{value}"
    return {
        "id": f"https://openalex.org/{work_id}",
        "doi": f"https://doi.org/{'10.5555/published' if work_id in server.merged else doi}",
        "title": server.titles.get(work_id),
        "cited_by_count": len(citers),
        "locations": [{"landing_page_url": None}, {"landing_page_url": page}],
    }


def openalex(server, request):
    """Answer a request for one work, for the works with some DOIs or pages, or for some works' citers."""
    if len(request.target) > 4094:
        return Reply({"error": "URL too long", "message": ""}, 400)
    if request.path != "/works":
        doi = f"https://doi.org/{request.path.partition(':')[2].lower()}"
        works = (_openalex_work(server, name) for name in server.works)
        return next((Reply(work) for work in works if work["doi"] == doi), NOT_FOUND)
    kind, _, values = request.query["filter"].partition(":")
    values = values.split("|")
    by_work = dict(server.works.values())
    if len(values) > 100:
        return Reply({"error": "Too many values", "message": ""}, 400)
    if kind != "cites":
        works = [_openalex_work(server, name) for name in server.works if not name.startswith("acl:")]
        if kind == "doi":  # Only the primary DOI is matched.
            results = [work for work in works if work["doi"].removeprefix("https://doi.org/") in values]
        else:
            results = [work for work in works if work["locations"][1]["landing_page_url"] in values]
        return Reply({"meta": {"count": len(results)}, "results": results})
    citers = {}
    for name in values:
        for place, (ids, day, year) in enumerate(by_work[name]):
            doi = f"10.48550/arxiv.{ids['ArXiv']}" if "ArXiv" in ids else ids.get("DOI")
            result = {
                "id": f"https://openalex.org/W{name[1:]}9{place:05d}",
                "doi": doi and f"https://doi.org/{doi}",
                "publication_date": day or f"{year}-01-01",
                "publication_year": year or int(day[:4]),
                "referenced_works": [],
            }
            listed = citers.setdefault(doi or result["id"], result)["referenced_works"]
            cited_id = f"{name}-old" if name in server.merged else name
            listed.append(f"https://openalex.org/{cited_id}")
    start = int(request.query["cursor"].strip("*") or 0)
    page = list(citers.values())[start:][: server.page_size or int(request.query["per_page"])]
    meta = {"count": len(citers) + server.overstated, "next_cursor": str(start + len(page)) if page else None}
    return Reply({"meta": meta, "results": page})
