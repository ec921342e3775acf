"""What is made from a log: statistics of play, replays, verification and export."""
