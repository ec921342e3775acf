"""A contest's ladder: who plays next, each team's share of time and disk, and the forecasts."""
