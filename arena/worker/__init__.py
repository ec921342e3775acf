"""One worker: its pool of bot processes, its links to them, its open blocks and table limit."""
