"""Keep AI agents' markdown memory files small, true and under human control."""

__version__ = "0.1.0"
