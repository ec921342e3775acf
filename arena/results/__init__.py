"""Typed results, and the one wording of each, for the terminal, the page and Python alike."""
