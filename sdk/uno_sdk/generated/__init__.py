"""Code generated from proto/. Remake it with `make proto`."""
