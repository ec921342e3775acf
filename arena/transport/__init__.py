"""The gRPC service and the local socket, with their connections, tokens and TLS."""
