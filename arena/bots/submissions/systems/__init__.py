"""The readers of class downloads, one for each learning management system.

A reader takes the paths in a download, and returns a `Submission` for each entrant whose file names
match its system's pattern.
"""
