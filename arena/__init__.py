"""The `arena` command. Everything in this package is private, and may change in any release."""

import os

# gRPC reads these when it is imported. Its fork handlers abort some child processes, which
# would look like a bot's crash, and its own log lines would only repeat our messages.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

__version__ = "0.1.0"
