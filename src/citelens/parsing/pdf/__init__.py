"""The PDF reader: a library yields lines with font and box, and the layout logic does the rest."""
