"""Follow a field: fetch its papers' abstracts, authors, references and citation totals as paper records."""
