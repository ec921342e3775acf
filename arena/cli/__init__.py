"""The command line: the commands, and the options and printing that they share."""
