"""Playing a run: its options, its session, and what watches it. Nothing here prints or exits."""
