"""The one way to play a run, watch it and stop it. Nothing here prints, exits or takes signals."""
