"""The web pages of a run. They show figures from its log, and contain no game logic."""
