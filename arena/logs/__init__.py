"""What a run stores, and how that is written and read. See docs/logs.md."""
