"""One HTTP GET with a deadline for the whole of it."""

import os
import ssl
from concurrent.futures import Future
from http.client import HTTPException
from pathlib import Path
from threading import Thread
from urllib.error import HTTPError, URLError
from urllib.request import HTTPSHandler, build_opener

from memfile.errors import MemfileError


def download(url: str, seconds: float, max_size: int) -> bytes:
    """The body at `url`, cut off after `max_size` bytes."""
    # A socket's timeout covers neither a name look-up nor a server that sends a byte at a time,
    # so the work happens in a thread that can be left behind.
    body: Future[bytes] = Future()

    def work() -> None:
        try:
            with build_opener(HTTPSHandler(context=_trust())).open(url, timeout=seconds) as reply:
                body.set_result(reply.read(max_size))
        except Exception as error:
            body.set_exception(error)

    Thread(target=work, daemon=True).start()
    try:
        return body.result(seconds)
    except (OSError, HTTPException, ValueError) as error:
        cause = _cause(error, seconds)
        raise MemfileError(f"could not download the vocabulary: {cause}.") from None


def _trust() -> ssl.SSLContext:
    """The system's certificates, or those that a company's proxy is set up with for pip."""
    bundle = os.environ.get("REQUESTS_CA_BUNDLE") or None
    try:
        if bundle and Path(bundle).is_dir():
            return ssl.create_default_context(capath=bundle)
        return ssl.create_default_context(cafile=bundle)
    except OSError as error:
        cause = f"REQUESTS_CA_BUNDLE names {bundle}, which gives no certificates ({error.strerror})"
        raise ValueError(cause) from None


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
