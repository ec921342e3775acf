"""The `join` command, which runs a bot on this machine for a remote referee."""
