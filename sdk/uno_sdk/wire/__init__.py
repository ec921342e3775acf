"""The protocol's messages as bytes. The commonest are read and written by hand, for speed."""
