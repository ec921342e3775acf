"""A run's folder: its manifest, log, index and roster."""
