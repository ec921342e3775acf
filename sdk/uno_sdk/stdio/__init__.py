"""The private bridge to a bot that uses the line protocol on standard input and output."""
