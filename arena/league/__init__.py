"""Ladders and tournaments: a roster of bots, who plays whom, and the table of ratings."""
