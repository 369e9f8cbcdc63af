"""Offer the questions of `Lens` to LLM agents, through the Model Context Protocol (MCP)."""
