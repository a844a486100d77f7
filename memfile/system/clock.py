"""Today's date, which `MEMFILE_TODAY` can fix."""

import os
from datetime import date

from memfile.errors import MemfileError


def today() -> date:
    fixed = os.environ.get("MEMFILE_TODAY", "").strip()
    if not fixed:
        return date.today()
    try:
        day = date.fromisoformat(fixed)
    except ValueError:
        day = date.max
    if not 1970 < day.year < 3000:
        raise MemfileError(f"MEMFILE_TODAY is {fixed!r}, not a date like 2026-01-31.")
    return day
