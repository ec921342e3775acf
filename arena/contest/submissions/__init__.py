"""The reading and checking of a contest's submissions."""
