"""The failures that users are told about in one sentence."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection


class MemfileError(Exception):
    """The command could not run; the message names the cause."""

    exit_code = 2


class ContentError(MemfileError):
    """One file cannot be read as markdown, for its encoding or its size."""


class RefusedError(MemfileError):
    """The command understood the request and declined it."""

    exit_code = 1


def require_all_read(unreadable: "Collection[str]") -> None:
    """Fail with the sentences on the files that could not be read, once the rest is reported."""
    if unreadable:
        raise ContentError(" ".join(unreadable))
