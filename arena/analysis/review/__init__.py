"""`review`: which of a bot's choices cost it wins."""
