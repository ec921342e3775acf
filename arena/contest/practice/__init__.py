"""What a team does besides entering: drafts, tries, challenges and reviews."""
