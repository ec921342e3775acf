"""A standing league: its roster, the choice of who plays next, and its standings."""
