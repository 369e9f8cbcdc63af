"""Serve the explorer, the local web page of `citelens explore`.

`server` starts it, `api` routes the requests that `access` admits, and `views` computes their answers. The
page is in `static/`. docs/explorer.md describes the API.
"""
