"""The readers that turn submissions (files, zips, notebooks, class downloads) into bots."""
