"""The members of the `fused` family, which is one ridge regression with or without some of its inputs."""

from typing import NamedTuple


class Variant(NamedTuple):
    """The inputs that one member uses."""

    text: bool = True  # the TF-IDF of the full text
    authors: bool = True  # the features of the authors' record
    revised_links: bool = True  # the citations that texts after version 1 make
    encoder: str | None = None  # a neural method whose predictions it takes in. `fused.encoder` replaces it.


VARIANTS = {
    "history": Variant(text=False),
    "fused": Variant(),
    "fused_no_authors": Variant(authors=False),
    "fused_v1": Variant(revised_links=False),
    "hier_history": Variant(text=False, encoder="hier_first_transformer"),
}
