"""Define `citelens mcp`, which serves the questions to an LLM agent over standard input and output."""

from importlib.util import find_spec

from citelens.cli.errors import exit_on_error
from citelens.cli.options import DEFAULT_RESULTS, CorpusName, Results
from citelens.errors import CitelensError


def mcp(results: Results = DEFAULT_RESULTS, corpus: CorpusName = None) -> None:
    """Offer search, similar, suggest, score and digest to an LLM agent, as an MCP server on stdio."""
    with exit_on_error():
        if not find_spec("mcp"):
            raise CitelensError('The MCP server is an extra. In your clone, run: pip install ".[mcp]"')
        from citelens.mcp.server import build_server
        from citelens.query.lens import Lens

        build_server(Lens(results, corpus)).run("stdio")
