"""A live contest: a ladder of teams' submissions, with practice, a site and a final."""
