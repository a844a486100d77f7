"""An evaluation's progress and results."""
