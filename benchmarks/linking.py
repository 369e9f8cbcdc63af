"""Measure how well references are linked from their text alone, against a folder's citations table.

python benchmarks/linking.py CORPUS [--sample N] [--missed N] [--seed N]

CORPUS is results/<corpus>/corpus after `citelens run FOLDER -- parse`. The table plays no part in linking.
Such tables have gaps, so precision is judged by reading: --sample prints random links for that.
"""

import argparse
from pathlib import Path

import pandas as pd

from citelens.text.names import normalize_text

options = argparse.ArgumentParser(description=__doc__)
options.add_argument("corpus", type=Path)
options.add_argument("--sample", type=int, default=0, help="print this many links")
options.add_argument(
    "--missed", type=int, default=0, help="print this many listed citations that were missed"
)
options.add_argument("--seed", type=int, default=0)
arguments = options.parse_args()

papers = pd.read_parquet(arguments.corpus / "papers.parquet").set_index("paper_id")
references = pd.read_parquet(arguments.corpus / "references.parquet")
references["text"] = references.text.fillna(references.title)
links = references.dropna(subset="cited_id").drop_duplicates(["paper_id", "cited_id"])
table = pd.read_parquet(arguments.corpus / "citations.parquet")
listed = set(zip(table.citing_id, table.cited_id, strict=True))
found = set(zip(links.paper_id, links.cited_id, strict=True))
printed = references.text.groupby(references.paper_id).agg(list)
normalized_lists = printed.map(lambda entries: normalize_text(" ".join(entries))).to_dict()
titles = papers.title.map(normalize_text).to_dict()
exact = {(citing, cited) for citing, cited in listed if titles[cited] in normalized_lists.get(citing, "")}

print(f"{len(papers)} papers, {len(references)} references, {len(found)} links")
print(f"listed and found: {len(found & listed)} of {len(listed)} ({len(found & listed) / len(listed):.1%})")
print(f"listed citations whose exact title is in the list: {len(exact) / len(listed):.1%}")
print(f"links that the table lists: {len(found & listed) / len(found):.1%}")


def describe(paper_id: str) -> str:
    """Return the paper's id, first two authors, year and title on one line."""
    paper = papers.loc[paper_id]
    return f"{paper_id} {', '.join(paper.authors[:2])} {paper.year}: {paper.title}"


for link in links.sample(arguments.sample, random_state=arguments.seed).itertuples():
    print(f"{link.paper_id}: {link.text}\n  -> {describe(link.cited_id)}")
for citing, cited in pd.Series(sorted(listed - found)).sample(arguments.missed, random_state=arguments.seed):
    entries = printed.get(citing, [])
    words = set(map(normalize_text, papers.title[cited].split()))
    nearest = max(entries, key=lambda entry: len(words & set(map(normalize_text, entry.split()))), default="")
    print(f"{citing} ({len(entries)} entries): {nearest[:260]}\n  -/-> {describe(cited)}")
