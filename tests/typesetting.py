"""Write small PDFs from lists of lines, for the tests of the PDF reader's layout analysis."""

import re

from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from citelens.parsing.files import read_file

TEXT, SMALL, HEADING = ("Times-Roman", 10), ("Times-Roman", 8), ("Times-Bold", 12)
FILLER = "the cores were sampled each spring and their grain size was measured with great care"
NAMES = ["Abara", "Berg", "Costa", "Dahl", "Evans", "Fofana", "Gupta", "Haas", "Ito", "Jones", "Kim", "Lind"]
TITLES = [f"Sediment in the lakes near {name}" for name in NAMES]


def wrap(text, width, font=TEXT, indent=0):
    """Return the text as lines of (font, indent, text) that fit this width, with a hanging indent."""
    lines = [""]
    for word in text.split():
        longer = f"{lines[-1]} {word}".strip()
        if stringWidth(longer, *font) > width - indent * (len(lines) > 1):
            lines.append(word)
        else:
            lines[-1] = longer
    return [(font, indent * bool(index), line) for index, line in enumerate(lines)]


def prose(width, ending="and so it ends.", font=TEXT, repeats=4):
    """Return the lines of a paragraph with this ending."""
    return wrap(f"Here {' and '.join([FILLER] * repeats)} {ending}", width, font)


def heading(text):
    """Return a heading's line with a blank one above it."""
    return [None, (HEADING, 0, text)]


def numbered(width, label="{}.", numbers=range(1, 13), first=0):
    """Return the lines of a numbered reference list, whose titles are TITLES from `first` on."""
    entries = [
        f"{label.format(number)} {name} A, Okoro B. {title}. Lake Res. 2010;{number}:11-19."
        for number, name, title in zip(numbers, NAMES[first:], TITLES[first:], strict=False)
    ]
    return [line for entry in entries for line in wrap(entry, width, SMALL, indent=12)]


class Document:
    """A PDF that opens with a title, an author and an abstract."""

    def __init__(self, path):
        """Begin the first page, which is free below y=660."""
        self.path = path
        self.canvas = Canvas(str(path), pagesize=(595, 842))
        self.column(170, 790, [(("Times-Bold", 18), 0, "Sediment in Northern Lakes"), (TEXT, 0, "Ada Okoro")])
        self.column(170, 745, [(HEADING, 0, "Abstract"), *prose(380, repeats=3)])

    def column(self, x, y, lines):
        """Draw the lines downwards, and return where they end. None is a blank line, and ^{3} is raised."""
        for line in lines:
            font, indent, text = line or (TEXT, 0, "")
            y -= 1.2 * font[1]
            pen = self.canvas.beginText(x + indent, y)
            for index, piece in enumerate(re.split(r"\^\{(.*?)\}", text)):
                pen.setFont(font[0], font[1] * (0.65 if index % 2 else 1))
                pen.setRise(3.8 * (index % 2))
                pen.textOut(piece)
            self.canvas.drawText(pen)
        return y

    def new_page(self):
        """End the page."""
        self.canvas.showPage()

    def read(self, library="pdfium"):
        """Save the PDF and return its record."""
        self.canvas.save()
        return read_file(self.path, library)


def body_of(paper):
    """Return the text of all paragraphs."""
    return " ".join(paragraph.text for section in paper.sections for paragraph in section.paragraphs)


def cited_keys(section):
    """Return the keys that the section's markers point to."""
    return [key for paragraph in section.paragraphs for _, _, key in paragraph.cites]
