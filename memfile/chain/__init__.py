"""What a host loads when it starts in a folder: its chain of instruction files and imports."""

from memfile.chain.build import chain_for, hosts_in_use
from memfile.chain.model import Chain, Cut, LeftOut, LoadedFile

__all__ = ["Chain", "Cut", "LeftOut", "LoadedFile", "chain_for", "hosts_in_use"]
