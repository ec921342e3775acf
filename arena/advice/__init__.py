"""Alternatives to a bot's choices, which a review estimates and a proof tests in real play."""
