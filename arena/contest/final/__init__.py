"""A contest's final: the race, its plan, its scheduler, its command and its stored forms."""
