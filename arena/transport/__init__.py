"""The gRPC service: connections, tokens and TLS."""
