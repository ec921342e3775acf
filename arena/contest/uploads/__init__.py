"""A contest's uploads: their queue, and how each is read and checked."""
