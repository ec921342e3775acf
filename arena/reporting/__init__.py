"""The `report` command: a league's public site, its marks, and each entrant's feedback."""
