"""Running a bot on this machine for a referee elsewhere."""
