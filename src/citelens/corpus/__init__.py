"""Build the corpus, a folder of linked Parquet tables, from parsed papers, and read it as of any month.

`staging` writes unlinked tables, `build` deduplicates and links them, and `view.Corpus` reads the result.
"""
