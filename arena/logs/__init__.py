"""What a run stores, and how it is written, read, verified and exported. See docs/logs.md."""
