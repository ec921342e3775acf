"""The `check` command, and the smoke tests that bots pass before they join a run."""
