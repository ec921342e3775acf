"""The protocol's encoding and decoding, with fast paths for the commonest messages."""
