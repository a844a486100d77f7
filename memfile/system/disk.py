"""Bytes on disk: decoding them, and replacing a file without ever losing one."""

import codecs
import errno
import os
import re
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from memfile.errors import ContentError, MemfileError

T = TypeVar("T")

MAX_BYTES = 8 * 2**20
PRIVATE = 0o600
LINK_REMEDY = "Run `git config core.symlinks true`, and check the file out again."

_LONGEST_LINK = 1024  # bytes
_PATIENCE = 2  # seconds; a virus scanner or an indexer holds a file for less
_IN_USE = "another program has it open, or access is denied; close that program and try again"
# The last three say that no file can have the name: on Windows, `a*.md` or the device `con`.
_NO_FILE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG, errno.EINVAL, errno.EBADF)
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


class Watcher(Protocol):
    """Is told of each `swap` and `append` just before it happens."""

    def before_write(self, path: Path, old: bytes | None, new: bytes | None) -> None: ...

    def before_append(self, path: Path, offset: int, data: bytes) -> None: ...


_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def patiently(step: Callable[..., T], *args: Any) -> T:
    """Take `step`. Windows refuses while another program has the file open, so that gets time."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            return step(*args)
        except PermissionError as error:
            if sys.platform != "win32":
                raise
            if time.monotonic() > deadline:
                raise PermissionError(error.errno, _IN_USE, error.filename) from None
        time.sleep(0.05)


def encoding_of(data: bytes) -> Encoding:
    """UTF-8, unless a byte order mark says otherwise."""
    for bom, codec in _BOMS.items():
        if data.startswith(bom):
            return Encoding(codec, bom)
    return Encoding()


def decode(data: bytes, name: str) -> tuple[str, Encoding]:
    """The text in `data`: UTF-8, unless a byte order mark says otherwise."""
    if len(data) > MAX_BYTES:
        raise ContentError(f"{name} is larger than the limit of {MAX_BYTES // 2**20} MiB.")
    encoding = encoding_of(data)
    if encoding.codec == "utf-8" and b"\0" in data:
        raise ContentError(
            f"{name} is binary, or UTF-16 with no byte order mark; save it as UTF-8."
        )
    body = data[len(encoding.bom) :]
    try:
        return body.decode(encoding.codec), encoding
    except UnicodeDecodeError as error:
        line = body.count(b"\n", 0, error.start) + 1
        raise ContentError(
            f"{name} is not valid {encoding.codec.upper()} on line {line}; save it as UTF-8."
        ) from None


def read_bytes(path: Path) -> bytes | None:
    """The file's content, to one byte past the size limit; None where there is no file."""
    try:
        status = path.stat()
    except OSError as error:
        if error.errno in _NO_FILE:
            return None
        raise  # a folder that cannot be read may well hold the file
    if not stat.S_ISREG(status.st_mode):  # also keeps clear of pipes, which would block
        return None
    with patiently(lambda: path.open("rb")) as file:
        return file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES) + 1)


def read_text(path: Path) -> str:
    data = read_bytes(path)
    if data is None:
        raise MemfileError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
    return decode(data, str(path))[0]


def from_home(path: Path | None) -> Path | None:
    """An argument with its `~` expanded, which on Windows the shell does not do."""
    if path and sys.platform == "win32" and not os.path.lexists(path):
        return Path(os.path.expanduser(path))  # noqa: PTH111
    return path


def expand(paths: Iterable[Path] | None) -> list[Path]:
    """Likewise with globs. A file of that very name, or a glob that matches none, stays."""
    found = []
    for path in filter(None, map(from_home, paths or ())):
        matches: list[str] = []
        if sys.platform == "win32" and not os.path.lexists(path):
            import glob

            matches = glob.glob(str(path), recursive=True)  # noqa: PTH207
        found += sorted(map(Path, matches)) or [path]
    return found


def write(path: Path, data: bytes, mode: int | None = None, *, locked: bool = True) -> None:
    """Put `data` at `path` in one step, whatever is there. For memfile's own files.

    `locked` says that no other process can be writing the same file.
    """
    with _draft(path, data, mode, tag="" if locked else f"-{os.getpid()}") as draft:
        patiently(draft.replace, path)


def remove(path: Path) -> None:
    """Delete a file, a link or a whole folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        import shutil

        patiently(lambda: shutil.rmtree(path, onerror=_remove_read_only))
    else:
        patiently(lambda: path.unlink(missing_ok=True))


@contextmanager
def temporary_folder() -> Iterator[Path]:
    import tempfile

    folder = Path(tempfile.mkdtemp())
    try:
        yield folder
    finally:
        remove(folder)


def _remove_read_only(step: Callable[..., object], name: str, failure: Any) -> None:
    """Windows will not delete a read-only file, which all of git's objects are."""
    if sys.platform != "win32" or step is not os.unlink:
        raise failure[1]
    Path(name).chmod(stat.S_IWRITE)
    step(name)


def swap(path: Path, old: bytes | None, new: bytes | None, mode: int | None = None) -> bool:
    """Put `new` at `path` in one step, provided that it still holds `old`; None means no file.

    Returns False, having changed nothing, when someone else wrote in the meantime.
    """
    path = path.resolve()
    if old is not None and path.exists() and not os.access(path, os.W_OK):
        raise MemfileError(f"{path} is read-only.")
    if read_bytes(path) != old:
        return False
    if new is not None:
        refuse_link_stub(path, old)
    if watcher := _watcher.get():
        watcher.before_write(path, old, new)
    # Each attempt compares again: the program that has the file open may be writing to it.
    if new is None:
        return patiently(_withdraw, path, old)
    try:
        with _draft(path, new, mode) as draft:
            return patiently(_publish, draft, path, old, new)
    except OSError as error:
        raise MemfileError(f"Could not write {path}: {error.strerror}.") from None


def link_stub_target(data: bytes, exists: Callable[[str], bool]) -> str | None:
    """The path that a file's content is, if that is all there is to it.

    Where git may not make a symbolic link, it writes the target into a file: a link stub.
    `exists` says whether a path leads anywhere from the file's folder. Git ends a stub with no
    newline, and an editor would add one.
    """
    if len(data) > _LONGEST_LINK or not re.fullmatch(rb"[^\0\r\n]*\w/?", data):
        return None
    path = data.decode(errors="replace")
    is_markdown_path = re.fullmatch(r"[\w./-]+\.mdc?", path)
    return path if is_markdown_path or exists(path) else None


def refuse_link_stub(path: Path, data: bytes | None) -> None:
    """Git would commit whatever is written to a link stub as the target of the link."""
    target = link_stub_target(data or b"", lambda name: os.path.lexists(path.parent / name))
    if target:
        raise MemfileError(
            f"{path.name} is a link to {target} that was checked out as a plain file, and writing "
            f"to it would break the link. {LINK_REMEDY}"
        )


def append(path: Path, data: bytes) -> None:
    """Add `data` to a private file, which must not be a link."""

    def private(name: str, flags: int) -> int:
        return os.open(name, flags | getattr(os, "O_NOFOLLOW", 0), PRIVATE)

    if watcher := _watcher.get():
        watcher.before_append(path, path.stat().st_size if path.exists() else 0, data)
    with patiently(lambda: open(path, "ab", opener=private)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def discard_draft(path: Path) -> None:
    """Clear away what a killed writer of `path` left beside it."""
    remove(_draft_path(path))


def _draft_path(path: Path, tag: str = "") -> Path:
    # Writers that hold the lock share one name, so a killed writer's draft is cleared away.
    return path.with_name(f".{path.name[:200]}.memfile-tmp{tag}")


@contextmanager
def _draft(path: Path, data: bytes, mode: int | None, tag: str = "") -> Iterator[Path]:
    """A file beside `path` that holds `data`, with its owner and by default its mode."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_path(path, tag)
    remove(draft)
    try:
        with draft.open("xb") as file:
            if path.exists():
                status = path.stat()
                mode = mode or stat.S_IMODE(status.st_mode)
                if sys.platform != "win32" and os.geteuid() == 0:
                    os.fchown(file.fileno(), status.st_uid, status.st_gid)
            if mode:
                draft.chmod(mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        remove(draft)


def _withdraw(path: Path, old: bytes | None) -> bool:
    is_unchanged = read_bytes(path) == old
    if is_unchanged:
        path.unlink(missing_ok=True)
    return is_unchanged


def _publish(draft: Path, path: Path, old: bytes | None, new: bytes) -> bool:
    if read_bytes(path) != old:
        return False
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
