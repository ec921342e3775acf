"""Which blocks each command wants played, and when it has had enough."""
