"""Measuring whether memory helps: the same tasks, run with it and without it."""
