"""A file that no reader takes is told what it is, by its content, and what to do."""

import io
import tarfile
import zipfile

import pytest

from citelens.parsing.files import read_file
from citelens.parsing.limits import UnreadableError

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.docx", OLE + "WordDocument".encode("utf-16-le"), "old Word document.*save it as .docx"),
        ("a.docx", OLE + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.doc", rb"{\rtf1\ansi Trees}", "Rich Text"),
        ("a", zipped({"mimetype": "application/vnd.oasis.opendocument.text"}), "OpenDocument text"),
        ("a.zip", zipped({"mimetype": "application/epub+zip"}), "e-book"),
        ("a.pdf", zipped({"ppt/presentation.xml": "<p/>"}), "a presentation"),
        ("a.pages", zipped({"Index/Document.iwa": ""}), "Apple Pages.*export"),
        ("a.enlx", zipped({"sdb/sdb.eni": ""}), "EndNote library.*Export"),
        ("a.enl", b"SQLite format 3\0" + bytes(100), "EndNote library"),
        ("a.pdf", b"\x89PNG\r\n\x1a\n" + bytes(100), r"an image \(.png\).*OCR"),
        ("a.txt", tarfile.TarInfo("main.tex").tobuf(), r"archive \(.tar\); unpack"),
        ("a.zip", zipped({"1.pdf": "", "2.pdf": ""}), r"zip archive of files \(2 .pdf\); unpack"),
        ("a.ipynb", b'{\n "cells": [], "nbformat": 4}', "Jupyter notebook"),
        ("a.csv", b"site,height\nnorth,12\n", "column"),
        ("a.md", b"# Trees\n\nText.", "Markdown"),
        ("~$a.docx", b"\x03Ada" + bytes(100), "lock file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unsupported_file_is_named_with_the_next_step(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UnreadableError, match=message) as refusal:
        read_file(tmp_path / name)
    assert "MECA" not in str(refusal.value)


def test_only_a_meca_package_hears_of_meca(tmp_path):
    (tmp_path / "a.meca").write_bytes(zipped({"manifest.xml": "<manifest/>", "content/a.pdf": ""}))
    with pytest.raises(UnreadableError, match="MECA package has no article"):
        read_file(tmp_path / "a.meca")


def test_a_text_that_begins_like_a_bitmap_is_read(tmp_path):
    (tmp_path / "a.txt").write_text("BMI and sleep\n\n" + "We measured how long adults sleep in winter. " * 9)
    assert read_file(tmp_path / "a.txt").title == "BMI and sleep"
