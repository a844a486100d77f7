"""What the optional SDKs have in common: either may be missing, and both use pydantic."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from memfile.errors import MemfileError

if TYPE_CHECKING:
    from pydantic import ValidationError

REQUIREMENTS = {"mcp": "mcp>=2.4,<3", "anthropic": "anthropic>=2.25,<3"}


class MissingExtraError(MemfileError, ImportError):
    """An SDK is not installed, or is too old."""


@contextmanager
def needed(extra: str) -> Iterator[None]:
    """Wraps the imports of an extra's SDK."""
    try:
        yield
    except ImportError as error:
        if (error.name or "").partition(".")[0] != extra:
            raise
        requirement = f'"{REQUIREMENTS[extra]}"'
        raise MissingExtraError(
            f"This needs the {extra} SDK. Add it in the way that you installed memfile: "
            f"`pipx inject memfile-cli {requirement}`, "
            f"your `uv tool install` command again with `--with {requirement}`, "
            f"or `pip install {requirement}`."
        ) from None


def faults_in(error: "ValidationError") -> str:
    """What is wrong with a call. pydantic's own text quotes the values, secrets included."""
    return " ".join(f"`{fault['loc'][0]}`: {fault['msg']}." for fault in error.errors())
