"""From what a person types to a paper of the corpus: an id, a URL, a DOI or a rough title."""

import re
from functools import cached_property
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import fuzz, process, utils

from citelens.answers.holdings import Holdings
from citelens.corpus.identifiers import canonical, is_arxiv
from citelens.errors import CitelensError
from citelens.escapes import printable
from citelens.parsing.names import fold

SURE, LEAD, POSSIBLE = 82, 4, 62  # percent alike; by how much the best must lead
SHORTLIST, SHARING, LISTED = 1500, 100, 8
MAX_NAME_CHARS = 300
_DOI = re.compile(r"10\.\d{4,9}/[^\s?#]+")
_VIEW = re.compile(r"(?:v\d+)?(?:\.(?:full|abstract|pdf|full-text|html))*/?$")  # what a site adds to an id
_FILE = re.compile(r"(?i)\.(?:pdf|x?html?|n?xml|txt|jsonl|meca|gz|xz|docx?|tex)$")


class Names:
    def __init__(self, holdings: Holdings) -> None:
        self._holdings, self._papers = holdings, holdings.papers

    def by_id(self, name: str) -> int | None:
        if len(exact := np.flatnonzero(self._papers.paper_id == printable(name))):
            return int(exact[0])
        name = unquote(printable(name))
        is_url = name.lower().startswith(("http://", "https://", "www.", "arxiv.org/"))
        path = re.split("[?#]", name)[0].rstrip("/") if is_url else name
        spellings = [path, *_DOI.findall(path), *[path.rpartition("/")[2]] * is_url]
        spellings += [_VIEW.sub("", spelling) for spelling in spellings] * is_url
        for wanted in filter(None, dict.fromkeys(map(canonical, spellings))):
            for column in ("paper_id", "arxiv", "doi"):
                ids = self._papers[column]
                for row in np.flatnonzero(ids.str.lower().str.contains(wanted, regex=False).fillna(False)):
                    if canonical(ids.iloc[row]) == wanted:
                        return int(row)
        return None

    @cached_property
    def _titles(self) -> pa.Array:
        return pc.utf8_lower(pa.array(self._papers.title.fillna("")))

    def alike(self, name: str) -> list[tuple[float, int]]:
        """(percent alike, row), the best first. Only titles that share its word starts are compared."""
        words = (typed := utils.default_process(name[:MAX_NAME_CHARS])).split()
        shared = np.zeros(len(self._papers))
        for start in list(dict.fromkeys(word[:4] for word in words))[:16]:
            holds = pc.match_substring(self._titles, start).to_numpy(zero_copy_only=False)
            shared += holds * np.log((len(holds) + 1) / (holds.sum() + 0.5))
        rows = np.argsort(-shared, kind="stable")[:SHORTLIST]
        printed = self._titles.take(rows).to_pylist()
        titles = [" ".join(utils.default_process(title).split()) for title in printed]
        whole, words_in, part = (
            process.cdist([" ".join(words)], titles, scorer=scorer, score_cutoff=POSSIBLE)[0]
            for scorer in (fuzz.ratio, fuzz.token_set_ratio, fuzz.partial_ratio)
        )
        longer = np.array([*map(len, titles)]) >= 0.8 * len(typed)
        scores = np.maximum(whole, 0.92 * np.maximum(words_in, part) * longer)
        letters = fold(name)
        for place in np.flatnonzero(scores):  # "BERT" names the paper whose title starts "BERT:"
            if fold(printed[place].partition(":")[0]) == letters:
                scores[place] = max(scores[place], 97)
            if whole[place] == 100:
                scores[place] += LEAD
        best = np.lexsort((-whole, -scores))
        return [(float(scores[i]), int(rows[i])) for i in best[: np.sum(scores >= POSSIBLE)]]

    def twin(self, title: str, abstract: str, arxiv: str | None) -> int | None:
        """The corpus's own copy of a paper that came as a file. Titles recur, so the abstracts must agree."""
        if arxiv and (row := self.by_id(arxiv)) is not None:
            return row
        letters = fold(title)
        found = self.alike(title)[:SHARING] if len(letters) >= 20 else []
        namesakes = [row for _, row in found if fold(self._papers.title.iloc[row]) == letters]

        def agreement(row: int) -> float:
            own = self._holdings.abstract(row)
            return fuzz.token_set_ratio(abstract[:2000], own[:2000]) if abstract and own else POSSIBLE

        return max((row for row in namesakes if agreement(row) >= POSSIBLE), key=agreement, default=None)

    def resolve(self, name: str) -> int:
        if (row := self.by_id(name)) is not None:
            return row
        shown, corpus = printable(name[:MAX_NAME_CHARS]), self._holdings.name
        if is_arxiv(canonical(name)) or "://" in name or _DOI.search(name):
            raise CitelensError(
                f"{shown} is not in the corpus {corpus}. Download the paper, and give its file."
            )
        if _FILE.search(name):
            raise CitelensError(f"There is no file {shown}. Check the path, or give an id or a title.")
        found = self.alike(shown)
        if not found:
            raise CitelensError(
                f"No paper in {corpus} has an id or a title like '{shown}'. Try other words of its title, or "
                "give its file."
            )
        if found[0][0] >= SURE and (len(found) == 1 or found[0][0] - found[1][0] >= LEAD):
            return found[0][1]
        papers = self._papers.iloc[[row for _, row in found[:LISTED]]]
        lines = "".join(f"\n  {printable(p.paper_id)}  {printable(p.title)}" for p in papers.itertuples())
        raise CitelensError(f"'{shown}' names no single paper. Give the id of the one you mean:{lines}")
