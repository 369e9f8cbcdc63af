"""Find the external papers that get no forecast, because they are not papers."""

from citelens.parsing.paper_check import why_not_a_paper
from citelens.query.external_papers import ExternalPapers


def refusals(external_papers: ExternalPapers) -> dict[int, str]:
    """Return a message with the cause for each text that is no paper, by its position."""
    papers = external_papers.papers
    is_published = papers[["doi", "arxiv", "venue"]].notna().any(axis="columns")
    messages = {}
    for position, parts in enumerate(external_papers.texts(masked=False)):
        if reason := why_not_a_paper(parts, external_papers.n_references[position], is_published[position]):
            messages[position] = (
                f"{papers.file[position]} is not a paper, so it gets no forecast: {reason}. "
                "If it is one, see what was read with `citelens parse`, or give it in another format."
            )
    return messages
