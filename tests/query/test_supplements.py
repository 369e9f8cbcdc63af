"""A file that is asked about links to a corpus paper, not to that paper's supplement."""

import json

from builders import make_results, paper

from citelens.query.external_papers import ExternalPapers
from citelens.query.resolver import PaperResolver
from citelens.query.results_store import ResultsStore


def test_a_files_reference_links_to_the_paper_beside_its_supplement(tmp_path, records):
    cited = records[10]
    supplement = paper("supplement", cited["month"], title=cited["title"], authors=cited["authors"])
    results_store = ResultsStore(make_results(tmp_path / "mine", [*records[:80], supplement]), None)
    reference = {"title": cited["title"], "authors": cited["authors"]}
    (tmp_path / "draft.jsonl").write_text(json.dumps(paper("draft", references=[reference])))
    external_papers = ExternalPapers(results_store, PaperResolver(results_store), [tmp_path / "draft.jsonl"])
    rows = external_papers.references([12 * 2030]).cited
    assert list(results_store.papers.paper_id.reindex(rows)) == [cited["id"]]
