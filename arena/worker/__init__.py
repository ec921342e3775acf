"""One worker: its pool, its links to bots, its open blocks and its pace."""
