"""This private package connects a bot that speaks in lines, on standard input and output."""
