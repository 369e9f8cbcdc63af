"""Run all checks, the quick ones first."""

from collections.abc import Iterator
from pathlib import Path

from citelens.config.crawl import CONTACT_VARIABLE
from citelens.doctor.findings import Finding
from citelens.doctor.installation import check_installation, check_keys, check_sentence_encoder
from citelens.doctor.services import KnownPapers, check_services
from citelens.workflow.launch import compose, read_config


def run_checks(config_files: list[Path], online: bool) -> Iterator[Finding]:
    """Yield each finding as it is made. Only with `online` is any request sent."""
    config = compose(None, None, [*map(read_config, config_files)])
    yield from check_installation()
    keys = list(check_keys(config.crawl))
    yield from keys
    yield check_sentence_encoder(config.embedding, online)
    from citelens.doctor.gpu import check_gpu  # It loads torch, which takes seconds.

    yield check_gpu(config.forecast.hardware)
    if not online:
        yield Finding("Services", "note", "They were not asked. --online sends each one small request.")
    elif any(finding.subject == CONTACT_VARIABLE and finding.status != "ok" for finding in keys):
        yield Finding("Services", "problem", f"They cannot be asked until {CONTACT_VARIABLE} is set.")
    else:
        yield from check_services(config.crawl, KnownPapers())
