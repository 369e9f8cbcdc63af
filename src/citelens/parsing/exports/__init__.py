"""Read exports: the files in which a reference manager or a bibliographic database lists many papers.

`detection` recognises a format by its content, and `reading.read_export` yields one paper record per entry.
Each family of formats has a module. They share `fields`, which cleans an entry's values, and `references`.
"""
