"""The game in English: cards, actions, events, rules and positions, and reading a loose answer.

The arena's pages and `View.describe` share these sentences. None of this package is compiled.
"""
