"""`citelens explore`: one page, and the server that answers it."""
