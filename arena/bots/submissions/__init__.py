"""This package turns what people submit (files, zips, notebooks, class downloads) into bots."""
