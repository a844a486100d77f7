"""The failures that users are told about in one sentence."""


class MemfileError(Exception):
    """The command could not run; the message names the cause."""

    exit_code = 2


class RefusedError(MemfileError):
    """The command understood the request and declined it."""

    exit_code = 1
