"""Test `citelens doctor`. Its requests go to the fake server only."""

import json

import pytest
import torch
import yaml
from fake.replies import Reply
from typer.testing import CliRunner

from citelens.cli import app
from citelens.config.crawl import SERVICES, Crawl
from citelens.doctor import gpu, installation
from citelens.doctor.services import KnownPapers, check_services
from citelens.forecast.neural import encoder
from citelens.forecast.neural.budget import Budget


@pytest.fixture
def known(library):
    row = 145
    days = f"{library.papers[row].month}-01/{library.papers[row].month}-28"
    return KnownPapers(library.arxiv[row], library.dois[row], library.acl[row], library.dois[row], days)


def statuses(server, known):
    return {found.subject: found.status for found in check_services(Crawl(**server.settings()), known)}


def test_each_service_gets_one_request(server, known):
    expected = set(SERVICES) - {"teufel"}  # Nothing depends on that address.
    assert statuses(server, known) == dict.fromkeys(expected, "ok")
    assert sorted(request.service for request in server.requests) == sorted(expected)


@pytest.mark.parametrize("reply", [Reply({"results": []}), Reply("<html>New site</html>"), Reply("", 429)])
def test_a_changed_or_failing_service_is_a_problem_and_is_not_asked_again(server, known, reply):
    server.fail(".", reply, 99)
    found = statuses(server, known)
    assert set(found.values()) == {"problem"}
    assert len(server.requests) == len(found)


def test_without_online_no_request_is_made_and_no_key_is_shown(server, tmp_path, monkeypatch):
    monkeypatch.setenv("S2_API_KEY", "sk-secret")
    monkeypatch.setattr(gpu, "gpu_problem", lambda: "No CUDA.")
    monkeypatch.setattr(gpu, "visible_gpus", list)
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"crawl": server.settings()}))
    result = CliRunner().invoke(app, ["doctor", "--json", "--configfile", str(tmp_path / "config.yaml")])
    found = {finding["subject"]: finding["status"] for finding in json.loads(result.stdout)}
    assert (result.exit_code, server.requests) == (0, [])
    assert (found["Libraries"], found["S2_API_KEY"], found["OPENALEX_API_KEY"]) == ("ok", "ok", "note")
    assert (found["Sentence encoder"], found["GPU"]) == ("note", "note")
    assert "sk-secret" not in result.output


def test_a_missing_or_outdated_library_is_named(monkeypatch):
    monkeypatch.setattr(
        installation, "requires", lambda _: ["numpy<1", "absent-library", "x; extra == 'dev'"]
    )
    (problem,) = (found for found in installation.check_installation() if found.status == "problem")
    assert "numpy is 2" in problem.detail
    assert "absent-library is not installed." in problem.detail


@pytest.mark.parametrize(("attention", "bf16"), [("jagged", False), ("dense", False), ("dense", True)])
def test_the_gpus_code_paths_agree_with_the_cpus(attention, bf16):
    budget = Budget(torch.device("cpu"), bf16, gpu.TOKEN_BUDGET, attention)
    assert gpu.compare_with_cpu(budget, "imitation").status == "ok"


def test_a_wrong_kernel_is_noticed(monkeypatch):
    right = encoder.attend

    def attend(q, k, v, lengths, dropout):
        return right(q, k, v, [sum(lengths)] if torch.is_autocast_enabled("cpu") else lengths, dropout)

    monkeypatch.setattr(encoder, "attend", attend)
    budget = Budget(torch.device("cpu"), True, gpu.TOKEN_BUDGET, "dense")
    assert gpu.compare_with_cpu(budget, "imitation").status == "problem"
