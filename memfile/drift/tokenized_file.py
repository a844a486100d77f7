"""The decoder that `build_targets` uses."""

from memfile.drift.cited_file import decode

__all__ = ["decode"]
