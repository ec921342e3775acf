"""`review --prove`: what a bot really gains when it is overruled in one kind of choice."""
