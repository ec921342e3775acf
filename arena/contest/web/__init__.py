"""A contest's site. No file of its folder is served but the final's public log."""
