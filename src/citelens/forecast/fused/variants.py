"""List the citation forecasters of the `fused` family: one ridge regression, with or without some inputs.

Each forecasts a paper's citations in its first year. Every member uses the works that the paper cites, its
length and structure, and the citation history of its references and of similar papers.
"""

from typing import NamedTuple


class Variant(NamedTuple):
    """The optional inputs that one member uses."""

    text: bool = True  # the TF-IDF of the full text
    authors: bool = True  # the features of the authors' earlier papers and citations
    # The citations from texts that are not version 1. A revision may have added them later, which would leak.
    revised_links: bool = True
    # The neural method whose predictions it takes in. The setting `fused.encoder` names one for every member
    # that uses the text or has an encoder here.
    encoder: str | None = None


VARIANTS = {
    "history": Variant(text=False),  # the citation history alone
    "fused": Variant(),
    "fused_no_authors": Variant(authors=False),
    "fused_v1": Variant(revised_links=False),
    # The history, with a hierarchical encoder that reads the first chunk of each section.
    "hier_history": Variant(text=False, encoder="hier_first_transformer"),
}
