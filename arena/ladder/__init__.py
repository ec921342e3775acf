"""A standing league: its roster, and the choice of who plays next."""
