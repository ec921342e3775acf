"""The `check` feature: bots play a sparring partner before they are trusted with a run."""
