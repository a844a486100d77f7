"""Where memfile keeps what it can rebuild."""

import os
import sys
from pathlib import Path


def cache_dir() -> Path:
    """The user's cache folder for memfile. It may be missing, and may not be writable."""
    if base := os.environ.get("XDG_CACHE_HOME"):
        return Path(base, "memfile")
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 - Path.home() raises where there is none
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or home / "AppData/Local", "memfile")
    return home / ("Library/Caches" if sys.platform == "darwin" else ".cache") / "memfile"
