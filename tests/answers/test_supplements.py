"""A file that is asked about links to a corpus paper, not to that paper's supplement."""

import json

from builders import make_results, paper

from citelens.answers.holdings import Holdings
from citelens.answers.naming import Names
from citelens.answers.visitors import Visitors


def test_a_files_reference_links_to_the_paper_beside_its_supplement(tmp_path, records):
    cited = records[10]
    supplement = paper("supplement", cited["month"], title=cited["title"], authors=cited["authors"])
    holdings = Holdings(make_results(tmp_path / "mine", [*records[:80], supplement]), None)
    reference = {"title": cited["title"], "authors": cited["authors"]}
    (tmp_path / "draft.jsonl").write_text(json.dumps(paper("draft", references=[reference])))
    visitors = Visitors(holdings, Names(holdings), [tmp_path / "draft.jsonl"])
    rows = visitors.references([12 * 2030]).cited
    assert list(holdings.papers.paper_id.reindex(rows)) == [cited["id"]]
