"""Whether the evidence that a fact cites still stands.

A source is resolved to files (`citations`), each file's version at confirmation is found
(`pins`, `origins`), and the two versions are compared (`compare`). `stale` judges the
lines that have no source.
"""

from memfile.drift.checker import Drift
from memfile.drift.evidence import Evidence, State

__all__ = ["Drift", "Evidence", "State"]
