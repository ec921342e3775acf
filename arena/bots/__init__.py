"""What a BOT argument means, and which files make up a bot."""
