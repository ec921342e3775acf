"""The `review` command, which finds the choices that cost a bot its wins."""
