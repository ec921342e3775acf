"""The parsing of BOT arguments, and the files that make up a bot."""
