"""Typed results. The terminal, the web pages and the Python API all share their wording."""
