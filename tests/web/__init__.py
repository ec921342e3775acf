"""A package, so that its files can share browsers."""
