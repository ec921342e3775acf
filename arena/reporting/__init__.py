"""This package writes a league's public site, its marks, and feedback for each entrant."""
