"""This package encodes and decodes the protocol. The commonest messages are done by hand."""
