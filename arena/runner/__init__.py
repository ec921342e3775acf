"""The options, sessions and progress of a run. Nothing here prints or exits."""
