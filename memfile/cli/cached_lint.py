"""A `lint` command line, answered from the cache where it can be."""

from collections.abc import Callable

from memfile.git.state import UnknownStateError
from memfile.lint.cache import Cache
from memfile.report import transcript
from memfile.system import inputs

# Any other option writes a file, reads the user's own, or asks for no cache.
_OPTIONS = ("--staged", "--strict", "--all", "--format")


def run(args: list[str], command: Callable[[list[str]], int]) -> int:
    """The exit code of `command(args)`, with its output printed."""
    if "github" in args or any(word[:1] == "-" and word not in _OPTIONS for word in args):
        return command(args)
    try:
        cache = Cache(args)
    except UnknownStateError:
        cache = None
    if not cache:
        return command(args)
    if result := cache.result():
        output, code = result
        transcript.repeat(output)
        return code
    with inputs.recording() as read, transcript.transcribed() as printed:
        code = command(args)
    if code in (0, 1):
        cache.save(printed.text, code, read)
    return code
