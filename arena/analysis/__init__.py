"""Everything that is made from a log: statistics of play, reviews, replays, checks and export."""
