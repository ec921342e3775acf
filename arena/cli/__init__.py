"""The command line, which parses flags, prints results and sets the exit status."""
