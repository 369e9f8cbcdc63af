"""A LaTeX project gives its paper, with exact references, and can name no file outside its bounds."""

import shutil

import pytest

from citelens.io.cache import Cache
from citelens.parsing.cache import parse_new_files
from citelens.parsing.files import read_file
from citelens.parsing.limits import UnreadableError

BIB = r"""
@article{okoro, author={Okoro, Ada and Lind, Bo}, title={On {T}rees}, year=2010, doi={10.1000/trees}}
@book{Wu:12, author={W\"u, Chen}, title={Fog}, year={2012}}
@book{spare, author={Roy, Dara}, title={Never cited}, year={2013}}
"""
MAIN = r"""
\documentclass{article}
\input{glyphtounicode}
\newcommand{\method}{FogNet\xspace}
\newcommand{\note}[2][x]{}
\def\both#1#2{#1 and #2}
\newif\iflong \longfalse
\title[Short]{\method: Fog and\\ Pines\thanks{Funded.}}
\author{Ada Okoro\thanks{Tree Works} \\ Tree Works \\ \texttt{ada@example.org} \and Bo M\"uller$^{1}$}
\begin{document}
\maketitle
\begin{abstract} \method explains 40\% of growth. % a comment \cite{spare}
\end{abstract}
\input{parts/intro}
\iffalse \section{Old} \ifx a b \fi \cite{spare} \fi
\iflong \section{Long} \else \section{Method} \fi
\subsection*{Data}
We use \both{rings}{$x_1$}\note{check \cite{spare}}.\footnote{From \citet{wu:12}.} See \cite{} and \cite{TODO}.
\begin{figure}[t]\input{plot}\caption{After \cite{okoro}.}\end{figure}
\bibliography{../refs}
\appendix
\section{Proofs} None.
\end{document}
\section{Scratch}
"""


def document(body, preamble=""):
    return rf"\documentclass{{article}}{preamble}\title{{Fog}}\begin{{document}}{body}\end{{document}}"


def read(folder, source, **files):
    folder.mkdir(exist_ok=True, parents=True)
    for suffix, text in {"tex": source, **files}.items():
        (folder / f"main.{suffix}").write_text(text)
    return read_file(folder / "main.tex")


def markers(paper):
    paragraphs = [paragraph for section in paper.sections for paragraph in section.paragraphs]
    return [(p.text[start:end], key) for p in paragraphs for start, end, key in p.cites]


@pytest.fixture
def main(tmp_path):
    folder = tmp_path / "project/paper"
    (folder / "parts").mkdir(parents=True)
    (folder / "main.tex").write_text(MAIN)
    (folder / "parts/intro.tex").write_text(
        "\\section{Introduction}\nPines grow~\\citep[see][p.~3]{okoro, Wu:12}.\n\nSlowly."
    )
    (folder.parent / "refs.bib").write_text(BIB)
    return folder / "main.tex"


def test_a_project_gives_its_paper(main):
    paper = read_file(main)
    assert (paper.id, paper.format, paper.title) == ("main", "latex", "FogNet: Fog and Pines")
    assert paper.authors == ["Ada Okoro", "Bo Müller"]
    assert paper.abstract == "FogNet explains 40% of growth."
    assert [(s.number, s.heading, s.level, s.appendix) for s in paper.sections] == [
        ("1", "Introduction", 1, False),
        ("2", "Method", 1, False),
        (None, "Data", 2, False),
        ("A", "Proofs", 1, True),
    ]
    assert [p.text for p in paper.sections[0].paragraphs] == ["Pines grow [1, 2].", "Slowly."]
    assert [(p.text, p.aside) for p in paper.sections[2].paragraphs] == [
        ("We use rings and $x_1$. See [?] and [4].", False),
        ("From [3].", True),
        ("After [1].", True),
    ]
    assert [key for _, key in markers(paper)] == ["okoro", "Wu:12", None, None, "Wu:12", "okoro"]
    assert [(r.title, r.year, r.doi) for r in paper.references] == [
        ("On Trees", 2010, "10.1000/trees"),
        ("Fog", 2012, None),
    ]
    assert not paper.references_incomplete


def test_a_zipped_project_gives_the_same_paper(main, tmp_path):
    main.with_name("letter.tex").write_text(document("Dear editor."))
    archive = shutil.make_archive(str(tmp_path / "main"), "zip", tmp_path / "project")
    assert read_file(tmp_path / archive) == read_file(main)


def test_a_changed_input_is_read_again_and_is_no_paper_itself(main, tmp_path):
    intro = main.parent / "parts/intro.tex"

    def parse():
        return list(parse_new_files({"main": main, "part": intro}, Cache(tmp_path / "cache"), "pdfium", 1))

    paper, part = parse()
    assert b"Slowly" in paper.record
    assert "part of a LaTeX project" in part.error
    intro.write_text("Quickly. " * 40)
    assert b"Quickly" in parse()[0].record


@pytest.mark.parametrize(
    "command",
    [
        r"\citeauthor*{okoro}\Citet{Wu:12}",
        r"\parencite[3]{okoro}\autocite{Wu:12}",
        r"\textcites(see)()[1]{okoro}[][2]{Wu:12}",
        r"\citeA<e.g.,>[p. 2]{okoro}\footcite{Wu:12}",
        "\\cite{okoro,% why\n  Wu:12}",
        r"\let\c\relax\newcommand{\see}[1]{\citealp{#1}}\see{okoro} \citestyle{x}\onlinecite{Wu:12}",
    ],
)
def test_every_kind_of_citation_command_gives_markers(tmp_path, command):
    paper = read(tmp_path, document(command, r"\addbibresource{main.bib}"), bib=BIB)
    assert [key for _, key in markers(paper)] == ["okoro", "Wu:12"]


@pytest.mark.parametrize(
    "byline",
    [
        r"\author[1]{Ada Okoro}\author[2]{Bo van Lind\corref{a}}\affil[1]{Tree Works}",
        r"\author{Ada Okoro\inst{1}\orcidID{0000-1} \and Bo van Lind\inst{2}}",
        r"\author{Ada Okoro$^{1,2}$ \quad Bo van Lind$^*$ \\ $^1$Tree Works, Fog City}",
        r"\author{\IEEEauthorblockN{Ada Okoro, Bo van Lind}\IEEEauthorblockA{Tree Works\\ Fog City}}",
        r"\author{Ada~Okoro,~\IEEEmembership{Senior Member,~IEEE,} and~Bo~van~Lind}",
        r"\author{\name Ada Okoro \email a@example.org \\ \addr Tree Works \AND \name Bo van Lind}",
        r"\author*[1]{\fnm{Ada} \sur{Okoro}}\author{\fnm{Bo} \spfx{van} \sur{Lind}}",
        r"\icmlauthor{Ada Okoro}{tw}\icmlauthor{Bo van Lind}{tw}",
    ],
)
def test_authors_are_read_without_their_addresses(tmp_path, byline):
    assert read(tmp_path, document("Text.", byline)).authors == ["Ada Okoro", "Bo van Lind"]


TYPESET = r"""\begin{thebibliography}{9}
\bibitem[{Okoro(2010)}]{okoro} A.~Okoro. 2010. \newblock On the growth of trees. \newblock \emph{Tree Letters}.
\end{thebibliography}"""
BIBER = r"""\entry{okoro}{article}{}
  \name{author}{1}{}{%
    {{hash=1}{%
       family={Okoro},
       familyi={O\bibinitperiod},
       given={Ada},
       giveni={A\bibinitperiod}}}%
  }
  \field{title}{On the growth of trees}
  \field{year}{2010}
\endentry"""


@pytest.mark.parametrize(
    ("ending", "files"),
    [
        (TYPESET, {}),
        (r"\bibliography{gone}", {"bbl": TYPESET}),
        (r"\addbibresource{gone.bib}", {"bbl": BIBER}),
    ],
    ids=["in the document", "BibTeX", "Biber"],
)
def test_a_typeset_list_stands_in_for_the_bib(tmp_path, ending, files):
    paper = read(tmp_path, document(r"See \cite{okoro}." + ending), **files)
    (reference,) = paper.references
    assert (reference.title, reference.year) == ("On the growth of trees", 2010)
    assert "Okoro" in reference.authors[0]
    assert markers(paper) == [("[1]", "okoro")]


def test_nocite_adds_entries_and_a_missing_second_bib_marks_the_list(tmp_path):
    paper = read(tmp_path, document(r"\cite{okoro,other}\nocite{spare}\bibliography{main,gone}"), bib=BIB)
    assert [reference.key for reference in paper.references] == ["okoro", "spare"]
    assert paper.references_incomplete


def test_a_mistake_in_one_section_spares_the_next(tmp_path):
    paper = read(tmp_path, document(r"\section{A} Costs $5. \section{B} Fine \end{itemize} still."))
    assert paper.sections[1].paragraphs[0].text == "Fine still."


# Each macro uses the one before it nine times.
LAUGHS = "".join("\\def\\m" + "m" * n + "{" + ("\\" + "m" * n) * 9 + "}" for n in range(2, 10))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (r"\input{gone}", "inputs gone, which cannot be found"),
        (r"\cite{okoro}\bibliography{gone}", "gone.bib cannot be found"),
        (r"\input{main}", "inputs itself"),
        (r"\section{Open", "never closed"),
        (rf"\def\mm{{{'ha ' * 9000}}}{LAUGHS}\mmmmmmmmmm", "larger than 5 MB"),
        ("{" * 3000, "nested too deeply"),
    ],
    ids=lambda value: value[:16],
)
def test_a_broken_project_gives_the_cause(tmp_path, body, message):
    with pytest.raises(UnreadableError, match=message):
        read(tmp_path, document(body))


@pytest.mark.parametrize(
    "name", ["../../far", "{root}/far.tex", "link", "../.hidden/near", "key.pem", "disguised"]
)
def test_no_file_out_of_bounds_is_read(tmp_path, name):
    folder = tmp_path / "project/paper"
    (tmp_path / "project/.hidden").mkdir(parents=True)
    folder.mkdir()
    for path in (tmp_path / "far.tex", tmp_path / "project/.hidden/near.tex", folder / "key.pem"):
        path.write_text("Private.")
    (folder / "link.tex").symlink_to(tmp_path / "far.tex")
    (folder / "disguised.tex").symlink_to(folder / "key.pem")
    with pytest.raises(UnreadableError, match="cannot be found"):
        read(folder, document(rf"\input{{{name.format(root=tmp_path)}}}"))
