"""Whether the evidence that a fact cites still stands.

A source is resolved to files (`citations`), each file's version at confirmation is found
(`baselines`), and the two versions are compared (`compare`). `stale` judges the
lines that have no source.
"""

from memfile.sources.checker import Drift
from memfile.sources.evidence import Evidence, State

__all__ = ["Drift", "Evidence", "State"]
