"""Playing a run: a plan hands out blocks, workers play them, and the coordinator logs the sets."""
