"""The tables and the page that a run ends with."""
