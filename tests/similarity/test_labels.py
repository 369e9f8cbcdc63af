"""Published label sets are read as texts with a facet: objective (0), method (1) or result (2)."""

import pytest

from citelens.config.facets import Labels
from citelens.errors import CitelensError
from citelens.similarity.labels import read_contexts, read_headings

FILES = {
    "teufel/a.xml": '<PAPER><P><S>We use <REF CFunc="PUse">Okoro 1999</REF> here.</S>'
    '<S>See <REF CFunc="Neut">Lind 2000</REF>.</S></P></PAPER>',
    "clscisumm/a.ann.txt": 'Citance Number: 1 | Citation Text: <S sid ="3">It scored well.</S> | '
    "Reference Offset: ['1'] | Discourse Facet:  ['Results_Citation','Aim_Citation'] | Annotator: |",
    "clscisumm/b.csv": 'Citation Text,Discourse Facet\n"They aim high (Okoro et al., 2004)",aim citation\n',
    "scicite/a.jsonl": '{"text": "Known [3].", "label": "background"}\n'
    '{"string": "Agrees", "label": "result"}\n',
}


def test_each_label_set_maps_to_facets_with_its_markers_masked(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    labels = Labels(**{name: tmp_path / name for name in ("teufel", "clscisumm", "scicite")})
    expected = {"we use here": 1, "it scored well": 2, "they aim high": 0, "known": 0, "agrees": 2}
    assert dict(read_contexts(labels)) == expected


def test_the_five_nlm_categories_merge_to_three(tmp_path):
    rows = "WHY|BACKGROUND\r\nOUR AIM|OBJECTIVE\nSET-UP|METHODS|N|1\n\nSEEN|RESULTS|N|1\nEND|CONCLUSIONS|Y|1"
    (tmp_path / "nlm.txt").write_text(rows)
    assert read_headings(tmp_path) == {"why": 0, "our aim": 0, "set up": 1, "seen": 2, "end": 2}


def test_a_file_of_another_kind_is_refused(tmp_path):
    (tmp_path / "a.jsonl").write_text("hello")
    with pytest.raises(CitelensError, match=r"facets\.labels\.scicite"):
        read_contexts(Labels(scicite=tmp_path))
