"""The rankers that learn from the papers which a corpus cites side by side.

`facet_learned` compares papers by the vectors of a `FacetEncoder`. `reranked` retrieves candidates by text
and by the citation graph, and orders them with a small neural network. Only their training needs torch.
"""
