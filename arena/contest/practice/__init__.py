"""A team's practice: drafts, tries, challenges and reviews."""
