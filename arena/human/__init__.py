"""`play`: a seat for a person, in the browser."""
