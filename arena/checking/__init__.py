"""`check`: trying bots against a sparring partner, before they are trusted with a run."""
