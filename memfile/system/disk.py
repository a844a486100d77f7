"""Bytes on disk: decoding them, and replacing a file without ever losing one."""

import codecs
import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from memfile.errors import MemfileError

MAX_BYTES = 8 * 2**20

_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class Encoding(NamedTuple):
    codec: str = "utf-8"
    bom: bytes = b""

    def encode(self, text: str) -> bytes:
        try:
            return self.bom + text.encode(self.codec)
        except UnicodeEncodeError:
            raise MemfileError("The text holds bytes that are not valid Unicode.") from None


def decode(data: bytes, name: str) -> tuple[str, Encoding]:
    """The text in `data`: UTF-8, unless a byte order mark says otherwise."""
    if len(data) > MAX_BYTES:
        raise MemfileError(f"{name} is larger than the limit of {MAX_BYTES // 2**20} MiB.")
    encoding = next((Encoding(_BOMS[b], b) for b in _BOMS if data.startswith(b)), Encoding())
    if encoding.codec == "utf-8" and b"\0" in data:
        raise MemfileError(
            f"{name} is binary, or UTF-16 with no byte order mark; save it as UTF-8."
        )
    body = data[len(encoding.bom) :]
    try:
        return body.decode(encoding.codec), encoding
    except UnicodeDecodeError as error:
        line = body.count(b"\n", 0, error.start) + 1
        raise MemfileError(
            f"{name} is not valid {encoding.codec.upper()} on line {line}; save it as UTF-8."
        ) from None


def read_bytes(path: Path) -> bytes | None:
    """The file's content, to one byte past the size limit; None where there is no file."""
    if not path.is_file():  # also keeps clear of pipes and devices, which would block
        return None
    with path.open("rb") as file:
        return file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES) + 1)


def read_text(path: Path) -> str:
    data = read_bytes(path)
    if data is None:
        raise MemfileError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
    return decode(data, str(path))[0]


def swap(path: Path, old: bytes | None, new: bytes | None) -> bool:
    """Put `new` at `path` in one step, provided that it still holds `old`; None means no file.

    Returns False, having changed nothing, when someone else wrote in the meantime.
    """
    path = path.resolve()
    if old is not None and path.exists() and not os.access(path, os.W_OK):
        raise MemfileError(f"{path} is read-only.")
    if new is None:
        if unchanged := read_bytes(path) == old:
            path.unlink(missing_ok=True)
        return unchanged
    path.parent.mkdir(parents=True, exist_ok=True)
    # Writers hold the lock, so one name serves, and a killed writer's draft is cleared away.
    draft = path.with_name(f".{path.name[:200]}.memfile-tmp")
    try:
        _write_draft(draft, new, like=path)
        return read_bytes(path) == old and _publish(draft, path, old, new)
    except OSError as error:
        raise MemfileError(f"Could not write {path}: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)


def _write_draft(draft: Path, data: bytes, like: Path) -> None:
    draft.unlink(missing_ok=True)
    with draft.open("xb") as file:
        if like.exists():
            shutil.copymode(like, draft)
            if sys.platform != "win32" and os.geteuid() == 0:
                os.fchown(file.fileno(), like.stat().st_uid, like.stat().st_gid)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _publish(draft: Path, path: Path, old: bytes | None, new: bytes) -> bool:
    if old is not None and path.stat().st_nlink > 1:
        # A rename would cut the file off from its hard links. The draft proved there is room.
        with path.open("r+b") as file:
            file.write(new)
            file.truncate()
        return True
    if old is None or sys.platform == "win32":  # Windows cannot rename over an open file
        draft.replace(path)
        return True
    # An editor can still write between the last check and the rename. The file that was
    # replaced stays readable through this handle, so its write is seen and put back.
    with path.open("rb") as replaced:
        draft.replace(path)
        theirs = replaced.read()
    if theirs != old:
        swap(path, new, theirs)
    return theirs == old
