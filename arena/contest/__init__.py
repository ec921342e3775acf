"""A ladder whose bots have owners: teams, uploads, challenges and a final."""
