"""What a BOT argument means, and the starting, confining and stopping of its processes."""
