"""One HTTP GET with a deadline for the whole of it."""

import os
import ssl
import time
from http.client import HTTPException
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from urllib.error import HTTPError, URLError
from urllib.request import HTTPSHandler, build_opener


class DownloadError(Exception):
    """The message is the cause, as a clause."""


def download(url: str, seconds: float, max_size: int) -> bytes:
    """The body at `url`, cut off soon after `max_size` bytes."""
    # A socket's timeout covers neither a name look-up nor a server that sends a byte at a time,
    # so the work happens in a thread that can be left behind.
    outcome: SimpleQueue[bytes | Exception] = SimpleQueue()

    def work() -> None:
        try:
            outcome.put(_get(url, seconds, max_size))
        except Exception as error:
            outcome.put(error)

    Thread(target=work, daemon=True).start()
    try:
        result = outcome.get(timeout=seconds)
    except Empty:
        result = TimeoutError()
    if isinstance(result, bytes):
        return result
    if isinstance(result, OSError | HTTPException | ValueError):
        raise DownloadError(_cause(result, seconds))
    raise result


def _get(url: str, seconds: float, max_size: int) -> bytes:
    deadline = time.monotonic() + seconds
    body = bytearray()
    with build_opener(HTTPSHandler(context=_trust())).open(url, timeout=seconds) as response:
        while len(body) <= max_size and (chunk := response.read1(1 << 16)):
            if time.monotonic() > deadline:
                raise TimeoutError
            body += chunk
    return bytes(body)


def _trust() -> ssl.SSLContext:
    """The system's certificates, or those that a company's proxy is set up with for pip."""
    bundle = os.environ.get("REQUESTS_CA_BUNDLE") or None
    try:
        if bundle and Path(bundle).is_dir():
            return ssl.create_default_context(capath=bundle)
        return ssl.create_default_context(cafile=bundle)
    except OSError as error:
        cause = f"REQUESTS_CA_BUNDLE names {bundle}, which gives no certificates ({error.strerror})"
        raise DownloadError(cause) from None


def _cause(error: object, seconds: float) -> str:
    match error:
        case HTTPError():
            return f"the server answered {error.code} {error.reason}"
        case URLError():
            return _cause(error.reason, seconds)
        case TimeoutError():
            return f"it did not arrive within {seconds:g} s"
        case OSError(strerror=str(cause)):
            return cause
    return str(error)
