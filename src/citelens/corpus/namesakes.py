"""Tell apart authors who share a name, by the ids that a database gives them."""

from collections import defaultdict
from collections.abc import Callable

import pandas as pd


def author_keys(
    papers: pd.DataFrame, key_of: Callable[[str], str], first_keeps_name: bool = False
) -> list[list[str]]:
    """Return a key for each author of each paper: that of the name, with the id if several have that name.

    The frame has the column `authors`, and may have `author_ids`. A name that only one person has stays as it
    is, so that a draft, whose authors have no ids, still finds that person's record. With `first_keeps_name`,
    so does that of the first of several, and then no paper's keys depend on a later paper.
    """
    keys = [list(map(key_of, names)) for names in papers.authors]
    if "author_ids" not in papers:
        return keys
    # A list of another length belongs to a list of names that has since been replaced.
    identified = [
        (paper_keys, ids)
        for paper_keys, ids in zip(keys, papers.author_ids, strict=True)
        if hasattr(ids, "__len__") and len(ids) == len(paper_keys)
    ]
    people: dict[str, dict[str, int]] = defaultdict(dict)  # The ids of each name are numbered as they appear.
    for paper_keys, ids in identified:
        for key, author_id in zip(paper_keys, ids, strict=True):
            if key and author_id:
                people[key].setdefault(author_id, len(people[key]))
    for paper_keys, ids in identified:
        for position, author_id in enumerate(ids):
            namesakes = people.get(paper_keys[position], {})
            if author_id and len(namesakes) > 1 and not (first_keeps_name and namesakes[author_id] == 0):
                paper_keys[position] += f" {author_id}"
    return keys
