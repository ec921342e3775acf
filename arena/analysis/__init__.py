"""Everything that is derived from a log: statistics, reviews, replays, checks and exports."""
