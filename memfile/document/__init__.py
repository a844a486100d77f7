"""A memory file as data: reading it tolerantly, and editing only the lines concerned."""

from memfile.document.model import Document, Entry, Kind, Section, Spot
from memfile.document.parser import parse, parse_bytes
from memfile.document.revision import Revision

__all__ = ["Document", "Entry", "Kind", "Revision", "Section", "Spot", "parse", "parse_bytes"]
