"""What a bot could have chosen instead. Review prices these choices, and a proof plays them."""
