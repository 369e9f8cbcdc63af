"""Serve the explorer, the local web page of `citelens explore`.

`server` handles HTTP, `views` computes the JSON answers, and the JavaScript beside them draws the page.
"""
