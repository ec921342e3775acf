"""`host` and `compare`: one line-up, and the test of whether one bot is better than another."""
