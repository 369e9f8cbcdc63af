"""The linked corpus tables and the "as of month T" view on them."""
