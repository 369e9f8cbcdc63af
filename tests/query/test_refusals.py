"""`score` refuses what is not a paper, with the cause, and still scores the rest."""

import json

import pytest

from citelens import CitelensError, Lens


def test_a_repeated_sentence_is_refused_whoever_signs_it_and_the_others_are_scored(
    tmp_path, results, published
):
    real = published[470]
    padding = [{"heading": "Method", "paragraphs": [{"text": "We scale the model to new tasks. " * 300}]}]
    padded = real | {"id": "padded", "title": "Scaling", "abstract": "", "sections": padding}
    for record in (padded, real):
        (tmp_path / f"{record['id']}.jsonl").write_text(json.dumps(record))
    lens = Lens(results)
    table = lens.score(tmp_path)
    assert table.paper_id.tolist() == [real["id"]]
    (message,) = table.attrs["faults"]
    assert "padded.jsonl:1 is not a paper" in message
    with pytest.raises(CitelensError, match="repeats the same few sentences"):
        lens.score(tmp_path / "padded.jsonl")
