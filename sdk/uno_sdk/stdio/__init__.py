"""The bridge to a bot that speaks in lines, on standard input and output. It is private."""
