"""Test `citelens mcp` with the official client, which starts it as a process."""

import asyncio
import json

from commands import BIN, environment
from mcp import Client, StdioServerParameters

from citelens import Lens

LAST = "synthetic-000479"


def converse(results, *calls):
    """Return the tools' names, and the result of each call. The calls are made side by side."""

    async def talk():
        arguments = ["mcp", "--results", str(results)]
        async with Client(
            StdioServerParameters(command=str(BIN / "citelens"), args=arguments, env=environment())
        ) as client:
            tools = (await client.list_tools()).tools
            return [tool.name for tool in tools], await asyncio.gather(
                *(client.call_tool(*call) for call in calls)
            )

    return asyncio.run(talk())


def test_an_agent_gets_the_answers_of_lens_in_short_pages(results, published):
    title = published[7]["title"]
    tools, replies = converse(
        results,
        ("search", {"query": title}),
        ("similar", {"paper": LAST, "same": "method", "page_size": 3}),
        ("similar", {"paper": LAST, "same": "method", "page_size": 3, "page": 2}),
        ("suggest", {"paper": LAST, "context": title}),
        ("score", {"papers": [LAST, "no such paper at all"]}),
        ("digest", {"library": [paper["id"] for paper in published[300:310]], "page_size": 25}),
        ("similar", {"paper": "no such paper at all"}),
        ("search", {"query": title, "page": 0}),
    )
    assert tools == ["search", "similar", "suggest", "score", "digest"]
    assert [reply.is_error for reply in replies] == [False] * 6 + [True] * 2
    assert "no such paper at all" in replies[6].content[0].text
    found, first, second, suggested, scored, digest = (
        json.loads(reply.content[0].text) for reply in replies[:6]
    )
    assert found["papers"][0]["title"] == title
    expected = list(Lens(results).similar(LAST, same="method", top=6).paper_id)
    assert [paper["id"] for paper in first["papers"] + second["papers"]] == expected
    assert (first["next_page"], second["next_page"]) == (2, 3)
    assert suggested["papers"]
    assert "citations expected" in scored["papers"][0]["forecast"][0]
    assert len(scored["errors"]) == 1
    assert digest["papers"][0]["why"]
    assert "next_page" not in digest
    assert len(replies[0].content[0].text) < 4000
