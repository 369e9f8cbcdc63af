"""The tables and the HTML page that a run ends with. `page.write_report` writes them all."""
