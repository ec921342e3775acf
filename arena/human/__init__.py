"""The `play` command, in which a person plays against bots in the browser."""
