"""Test that the readers' work and output grow linearly with the input. Both are counted, never timed."""

import json
import sys
import tracemalloc

import pytest
from builders import paper, paragraph

from citelens.corpus.staging import records_to_tables
from citelens.parsing.files import read_file
from citelens.parsing.jsonl import ParseResult, dump_record
from citelens.parsing.markup.documents import read_html, read_xml
from citelens.parsing.text import read_text

ENTRIES = "".join(f"[{n}] A. Okoro. 2010. Trees of depth {n}. Press.\n" for n in (1, 2, 3))
# By file name: the file around one paragraph, and a citation marker.
FILES = {
    "paper.txt": ("Trees\nAbstract\nOn trees.\n1 Introduction\n{}.\nReferences\n" + ENTRIES, "[1]"),
    "paper.html": (
        '<html><article class="ltx_document"><section class="ltx_section">'
        '<h2 class="ltx_title_section">Trees</h2><p class="ltx_p">{}</p></section></article></html>',
        '<a href="#bib.b1">1</a>',
    ),
    "paper.xml": (
        "<article><front><article-meta/></front><body><p>{}</p></body></article>",
        '<xref ref-type="bibr" rid="b1">1</xref>',
    ),
}


def mentions_of(folder, name, n_markers):
    """Return the table of citations, each with its context, for one sentence with this many markers."""
    if name == "paper.jsonl":
        sections = [{"paragraphs": [paragraph("and then in {b1:[1]} " * n_markers)]}]
        record = json.dumps(paper("a", sections=sections)).encode()
    else:
        template, marker = FILES[name]
        (folder / name).write_text(template.format(f"and then in {marker} " * n_markers))
        record = dump_record(read_file(folder / name))
    return records_to_tables([ParseResult(name, record)])[0]["mentions"]


def count_steps(function, *arguments):
    """Count the lines of Python that the call runs, and the bytes that they allocate."""
    lines = allocated = 0

    def trace(*_):
        nonlocal lines, allocated
        lines += 1
        allocated += tracemalloc.get_traced_memory()[1]
        tracemalloc.clear_traces()
        return trace

    previous = sys.gettrace()
    tracemalloc.start()
    sys.settrace(trace)
    try:
        function(*arguments)
    finally:
        sys.settrace(previous)
        tracemalloc.stop()
    return lines, allocated


@pytest.mark.parametrize("name", [*FILES, "paper.jsonl"])
def test_contexts_grow_linearly_with_a_sentences_markers(tmp_path, name):
    small, large = (mentions_of(tmp_path, name, n) for n in (500, 2000))
    assert (len(small), len(large)) == (500, 2000)
    assert large.nbytes < 5 * small.nbytes
    assert all("then in [CITATION]" in context for context in large["context"].to_pylist())


def test_a_long_real_sentence_stays_whole(tmp_path):
    contexts = mentions_of(tmp_path, "paper.jsonl", 100)["context"].to_pylist()
    assert set(contexts) == {("and then in [CITATION] " * 100).strip()}


@pytest.mark.parametrize("name", ["paper.html", "paper.xml"])
def test_a_long_paragraph_is_not_copied_for_each_of_its_elements(tmp_path, name):
    template, marker = FILES[name]
    allocated = []
    for n in (200, 800):
        (tmp_path / name).write_text(template.format(f"{'word ' * 100}<i>and</i> {marker} " * n))
        with (tmp_path / name).open("rb") as file:
            reader = read_html if name.endswith("html") else read_xml
            allocated.append(count_steps(reader, file.read())[1])
    assert allocated[1] < 5 * allocated[0]


@pytest.mark.parametrize(
    "write",
    [
        lambda n: "".join(
            f"{i // 400 + 1}.{i // 20 % 20 + 1}.{i % 20 + 1} Deep Trees\n" for i in range(3 * n)
        ),
        lambda n: (
            "1 Introduction\n"
            + "As Okoro (2010) says. " * n
            + "\nReferences\n"
            + "".join(f"Ada Okoro. 2010. On the trees of depth {i}. pages 1-9.\n" for i in range(n))
        ),
    ],
    ids=["headings", "references"],
)
def test_the_work_on_plain_text_grows_linearly(write, monkeypatch):
    monkeypatch.setattr("citelens.parsing.prose.numbering.MAX_CHAINS", 5, raising=False)
    monkeypatch.setattr("citelens.parsing.prose.author_year.MAX_NAMESAKES", 5, raising=False)
    small, large = (count_steps(read_text, write(n))[0] for n in (20, 80))
    assert large < 5 * small
