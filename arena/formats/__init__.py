"""One class for each kind of run, with its schedule, its result and its resuming."""
