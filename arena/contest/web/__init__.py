"""A contest's site. The final's public log is the only file of the contest that it serves."""
