"""Intervals, the sequential test and ratings, as pure functions. See docs/statistics.md."""
