"""`tune`: a search of a bot's parameters, and the comparison that proves what it found."""
