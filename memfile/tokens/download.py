"""One HTTP GET with a deadline for the whole of it."""

import os
import ssl
from concurrent.futures import Future
from http.client import HTTPException
from pathlib import Path
from threading import Thread
from urllib.request import HTTPSHandler, build_opener

from memfile.errors import MemfileError


def download(url: str, seconds: float, max_size: int) -> bytes:
    """The body at `url`, cut off after `max_size` bytes."""
    # A socket's timeout covers neither a name look-up nor a server that sends a byte at a time,
    # so the work happens in a thread that can be left behind.
    body: Future[bytes] = Future()

    def work() -> None:
        try:
            with build_opener(HTTPSHandler(context=_trust())).open(url) as reply:
                body.set_result(reply.read(max_size))
        except Exception as error:
            body.set_exception(error)

    Thread(target=work, daemon=True).start()
    try:
        return body.result(seconds)
    except TimeoutError:
        cause = f"it did not arrive within {seconds:g} s"
    except (OSError, HTTPException, ValueError) as error:
        cause = str(error).removeprefix("<urlopen error ").removesuffix(">")
    raise MemfileError(f"could not download the vocabulary: {cause}.")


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
