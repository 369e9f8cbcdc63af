"""Test the explorer's JSON API and its access checks over HTTP, and the labels of its map."""

import http.client
import json
from pathlib import Path

import numpy as np
import pytest
import requests
from running_explorer import origin, running

from citelens import CitelensError, Lens
from citelens.explorer.api import ENDPOINTS
from citelens.explorer.map_labels import map_labels
from citelens.explorer.uploads import MAX_UPLOAD_BYTES, save_uploads
from citelens.explorer.views import Views


@pytest.fixture(scope="module")
def explorer(results, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        with running(Views(Lens(results, files=False))) as server:
            yield server


def request(explorer, path, method="GET", **headers):
    connection = http.client.HTTPConnection(*explorer.address)
    connection.request(
        method, path, headers={name.replace("_", "-"): value for name, value in headers.items()}
    )
    return connection.getresponse()


def status(explorer, path, method="GET", **headers):
    return request(explorer, path, method, Authorization=f"token {explorer.token}", **headers).status


def ask(explorer, path, method="GET", files=None, body=None, **query):
    url = f"{origin(explorer)}/api/{path}"
    return requests.request(
        method, url, params=query | {"token": explorer.token}, files=files, json=body
    ).json()


@pytest.mark.parametrize(("method", "path"), [endpoint[:2] for endpoint in ENDPOINTS])
def test_every_request_is_documented_and_needs_the_token(explorer, method, path):
    assert f"`{method} /api/{path}`" in (Path(__file__).parents[2] / "docs/explorer.md").read_text()
    for query, headers in [
        ("", {}),
        ("?token=", {"Authorization": "token "}),
        (f"?token={explorer.token[:-1]}", {}),
        ("?token=%C3%A9%FF", {"Authorization": "token é"}),
    ]:
        reply = request(explorer, f"/api/{path}{query}", method, **headers)
        assert reply.status == 403
        assert "address that `citelens explore` printed" in json.load(reply)["error"]


def test_no_reply_gives_the_token_or_the_corpus_away(explorer):
    paths = ("/", "/page.js", "/missing", "/api/about", "//api/about", "/%61pi/about", "/x/../api/about")
    for reply in [*(request(explorer, path) for path in paths), request(explorer, "/", Host="example.org")]:
        text = f"{reply.headers}{reply.read()}"
        assert explorer.token not in text
        assert '"papers":480' not in text
        assert "default-src 'self'" in reply.headers["Content-Security-Policy"]


def test_it_answers_only_its_page_on_loopback(explorer, results):
    assert explorer.address[0] == "127.0.0.1"
    assert status(explorer, "/api/about", Origin=origin(explorer)) == 200
    assert status(explorer, "/api/about", Host="localhost:9000") == 200
    assert status(explorer, "/api/about", Host="localhost.example.org") == 403
    assert status(explorer, "/api/upload", "POST", Origin="http://example.org") == 403
    assert status(explorer, "/api/upload", "POST", Origin="http://127.0.0.1:1") == 403
    assert status(explorer, "/api/upload", "POST", Content_Length=str(2 * MAX_UPLOAD_BYTES)) == 413
    assert status(explorer, "/../server.py") == 404
    assert status(explorer, f"/api/similar?id={results}/field/papers/papers.jsonl") == 400


def test_a_wrong_request_is_told_its_fault(explorer):
    assert "id: Missing" in ask(explorer, "paper")["error"]
    assert "top: " in ask(explorer, "search", q="graph", top="many")["error"]
    assert "colour: " in ask(explorer, "about", colour="red")["error"]
    assert "is no date" in ask(explorer, "search", since="May")["error"]
    assert "no JSON object" in ask(explorer, "export", "POST", body=[1])["error"]
    assert "No file was sent" in ask(explorer, "upload", "POST")["error"]
    assert "Drop it again" in ask(explorer, "upload", id="forgotten")["error"]


def test_links_agree_with_the_records(explorer, published):
    by_title = {record["title"]: record["id"] for record in published}
    cited = {record["id"]: {by_title.get(r["title"]) for r in record["references"]} for record in published}
    citing = published[300]["id"]
    references = ask(explorer, "links", id=citing, kind="references", top=500)["papers"]
    assert {paper["paper_id"] for paper in references if not paper.get("outside")} == cited[citing] - {None}
    target = references[0]["paper_id"]
    citations = ask(explorer, "links", id=target, kind="citations", top=500)["papers"]
    assert {paper["paper_id"] for paper in citations} == {name for name in cited if target in cited[name]}


def test_an_upload_is_remembered_and_an_export_is_scored(explorer, published):
    lines = "\n".join(json.dumps(record) for record in published[470:473])
    answer = ask(explorer, "upload", "POST", files={"file": ("three.jsonl", lines)})
    assert [paper["corpus_id"] for paper in answer["papers"]] == [
        record["id"] for record in published[470:473]
    ]
    assert all(paper["expected"] > 0 for paper in answer["papers"])
    assert ask(explorer, "upload", id=answer["id"]) == answer


def test_uploads_stay_inside_their_folder(tmp_path):
    names = ["../../a.tex", "/etc/b.tex", "..\\c.tex", "..", "x" * 999 + ".pdf", "Thèse 1/my_part.tex"]
    paths = save_uploads(tmp_path / "in", [(name, b"text") for name in names])
    assert all(path.resolve().is_relative_to(tmp_path / "in") for path in paths)
    assert paths[-1] == tmp_path / "in/Thèse 1/my_part.tex"


def test_the_library_outlasts_the_server_and_takes_paths_at_the_start(
    results, published, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    lens = Lens(results, files=False)
    (tmp_path / "given.jsonl").write_text(json.dumps(published[2]))
    first = Views(lens)
    first.add_files([("mine.jsonl", json.dumps(published[0]).encode())])
    first.add_papers([published[1]["title"]])
    second = Views(lens, [tmp_path / "given.jsonl"])
    assert {paper["paper_id"] for paper in second.library()["papers"]} == {r["id"] for r in published[:3]}
    assert (tmp_path / "citelens/library").stat().st_mode & 0o077 == 0
    with pytest.raises(CitelensError, match="no file of that name"):
        second.remove_from_library(file="../names.json")
    assert second.remove_from_library(file="mine.jsonl", name=published[1]["id"])["size"] == 1
    assert not list(tmp_path.glob("citelens/**/mine.jsonl"))
    with pytest.raises(CitelensError, match="does not exist"):
        Views(lens, [tmp_path / "absent.bib"])


def test_a_large_topic_is_labelled_before_a_purer_small_one_beside_it():
    groups = [
        ("Object detection with {}", 120, (0.2, 0.2), 0.04),
        ("Scene text in {}", 30, (0.22, 0.22), 0.005),
        ("Named entity recognition for {}", 60, (0.8, 0.8), 0.02),
        ("Deep learning of {}", 300, (0.5, 0.5), 0.3),
    ]
    random = np.random.default_rng(0)
    titles = [title.format(f"case{i}") for title, n, _, _ in groups for i in range(n)]
    places = np.vstack([random.normal(centre, spread, (n, 2)) for _, n, centre, spread in groups])
    labels = map_labels(titles, places)
    assert {label.text for label in labels[:2]} == {"object detection", "named entity recognition"}
    texts = [label.text for label in labels]
    assert texts[2] == "scene text"
    assert not {"named entity", "object"} & set(texts)
    assert labels[texts.index("object detection")][1:] == pytest.approx((0.2, 0.2), abs=0.04)
    assert map_labels([""], np.zeros((1, 2))) == []
