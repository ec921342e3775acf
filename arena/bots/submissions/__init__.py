"""From what people hand in, as it arrives, to bots."""
