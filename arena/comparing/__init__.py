"""The `host` and `compare` commands: a fixed line-up, and a test of which bot is better."""
