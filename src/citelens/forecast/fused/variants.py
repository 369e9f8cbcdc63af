"""List the citation forecasters of the `fused` family: one ridge regression, with or without some inputs.

Every member uses the works that a paper cites, and features of its form, its references and similar papers.
"""

from typing import NamedTuple


class Variant(NamedTuple):
    """The optional inputs that one member uses."""

    text: bool = True  # the TF-IDF of the full text
    authors: bool = True  # the features of the authors' earlier papers and citations
    revised_links: bool = True  # the citations that are made by papers whose stored text is not version 1
    # The neural method whose predictions it takes in. The setting `fused.encoder` replaces it.
    encoder: str | None = None


VARIANTS = {
    "history": Variant(text=False),
    "fused": Variant(),
    "fused_no_authors": Variant(authors=False),
    "fused_v1": Variant(revised_links=False),
    "hier_history": Variant(text=False, encoder="hier_first_transformer"),
}
