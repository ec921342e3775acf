"""A contest's uploads: how each is read and checked."""
