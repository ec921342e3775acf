"""The pages. They show figures from the logs, in the terminal's words, and know no rules."""
