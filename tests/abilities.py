"""What some systems cannot do. A test that needs one of these is skipped, with its reason.

Most tests need no mark: they are skipped as they make a link, or start a shell or a terminal.
"""

import ctypes
import os
import shutil
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")


def _needs(is_there, what):
    return pytest.mark.skipif(not is_there, reason=f"needs {what}")


needs_sh = _needs(shutil.which("sh"), "a POSIX shell")
needs_ssh = _needs(shutil.which("ssh-keygen"), "ssh-keygen")
needs_free_rename = _needs(not WINDOWS, "a rename over an open file")
needs_modes = _needs(not WINDOWS, "POSIX file modes")
needs_signals = _needs(not WINDOWS, "POSIX signals and limits")
needs_any_name = _needs(not WINDOWS, "a file name that Windows forbids")
needs_exact_case = _needs(not WINDOWS, "a disk that tells letter case apart")
needs_fine_clock = _needs(not WINDOWS, "a clock of CPU time that is finer than 15 ms")
needs_terminal = _needs(not WINDOWS, "a pseudo-terminal")
needs_pip = _needs(not WINE, "pip to build a wheel, which it cannot under Wine 8")
needs_windows = _needs(WINDOWS, "Windows")


def require(mark):
    """Skip the running test if it would be skipped with this mark."""
    if mark.args[0]:
        pytest.skip(mark.kwargs["reason"])


@cache
def can_link():
    """Windows lets few users make a symbolic link, and Wine only pretends to."""
    with TemporaryDirectory() as folder:
        link = Path(folder, "link")
        try:
            link.symlink_to("target")
        except OSError:
            return False
        return os.path.lexists(link)
