"""Bots to learn from and to play against. The arena knows each by its file's name."""
