"""This package has one reader for each system from which a class's work is downloaded.

A reader takes the paths in a download, and returns a `Submission` for each entrant whose files
have its system's form of name.
"""
