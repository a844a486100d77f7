"""Whether a tool call could concern memfile, judged by what earlier calls left on disk.

It errs only towards yes. In doubt the slow path runs, and brings those files up to date.
"""

# pathlib alone takes as long to import as the rest of the quick path.
# ruff: noqa: PTH105, PTH108, PTH110, PTH112, PTH113, PTH116, PTH120, PTH123

from __future__ import annotations

import json
import os

from memfile import __version__
from memfile.hosts import own_memory, table
from memfile.hosts.hook_record import AFTER_TOOL, BEFORE_TOOL
from memfile.integrations.hooks.payload import PLUGIN, Request
from memfile.system.cited_files import may_be_cited, read_json, stamps_of
from memfile.system.real_paths import real_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SESSIONS = ".memfile/local/sessions"
# The stamps of the files that decide what is guarded, and a piece of each guarded path.
GUARDED = f"{_SESSIONS}/guarded"
# The stamps of the files that agents read, and checksums of what their lines speak of.
WATCHED = f"{_SESSIONS}/keys-{__version__}"

# Flags. Deleting a file succeeds for one process alone, so hooks that run at once speak once.
REMINDER = "reminder"  # to store what it learned, after its first edit
MEMORY = "memory"  # all of it, as soon as the host can pass it on
LATE = "late"  # corrections that were not ready at the start

BRIEFING = "briefing"  # what the agent was given
SEEN = "seen"  # the stamps that cited files had when the agent last got their facts
OFFSET = "offset"  # how far the transcript has been searched

_NAMES = ("MEMORY.md", ".memfile.toml", "pyproject.toml", *table.INSTRUCTION_FILES)
_ENDINGS = tuple(f"/{name.casefold()}" for name in _NAMES)
_REMINDER_TEXT = (
    "Before you finish: if run notes are open, bring them up to date (`memfile notes --help`). "
    "If you learned something that will still be true next month and that the code does not "
    "already say, store at most three such facts with `memfile add TEXT --source SOURCE`. "
    "Most tasks need none."
)


class SessionFiles:
    """What the hooks keep about the agent that sent `request`, which may be a subagent."""

    def __init__(self, root: str, request: Request) -> None:
        self.root = real_path(root)
        self.request = request

    def path(self, ending: str) -> str:
        agent = (self.request.subagent or self.request.session).encode(errors="replace").hex()
        return f"{self.root}/{_SESSIONS}/{self.request.host}-{agent[-160:]}.{ending}"

    def load(self, ending: str) -> Any:
        """What was saved; None if nothing was."""
        return read_json(self.path(ending))

    def save(self, ending: str, value: object = True) -> bool:
        """False where the folder is missing or read-only, or is reached through a link."""
        path = self.path(ending)
        draft = f"{path}-{os.getpid()}"
        if real_path(draft) != os.path.normpath(draft):
            return False
        try:
            with open(draft, "w", encoding="utf-8") as file:
                file.write(json.dumps(value))
            os.replace(draft, path)
        except OSError:
            return False
        return True

    def take(self, ending: str) -> bool:
        """Delete what was saved. True if there was anything."""
        try:
            os.unlink(self.path(ending))
        except OSError:
            return False
        return True

    def name_of(self, path: str) -> str:
        """From the root; a path outside it stays absolute."""
        return path.removeprefix(self.root + os.sep).replace(os.sep, "/")

    def names_of(self, paths: list[str]) -> list[str]:
        """Those in the project, from its root: a link, and the file that it leads to."""
        names = set()
        for given in paths:
            folder, base = os.path.split(given)
            for real in (real_path(folder) + os.sep + base, real_path(given)):
                if real.startswith(self.root + os.sep):
                    names.add(self.name_of(real))
        return sorted(names)

    def guarded_paths(self) -> list[str] | None:
        """A piece of each path that may be guarded; None if those may have changed."""
        stamps, pieces = read_json(f"{self.root}/{GUARDED}") or ({}, None)
        return pieces if stamps_of(self.root, stamps) == stamps else None

    def watched_lines(self) -> Any:
        """By file, what its lines speak of; None if those may have changed."""
        stamps, watched = read_json(f"{self.root}/{WATCHED}") or ({}, None)
        return watched if stamps_of(self.root, stamps) == stamps else None

    def may_concern_guard(self) -> bool:
        pieces = self.guarded_paths()
        if pieces is None:
            return True
        for edit in self.request.edits:
            real = real_path(edit.path)
            names = f"{self.name_of(edit.path)} {self.name_of(real)}".casefold()
            if any(piece in names for piece in pieces):
                return True
            # Another repository or worktree has settings of its own.
            top = _folders_in_repository(real)[-1]
            if top != self.root and os.path.exists(f"{top}/.git"):
                return True
        return False

    def unseen_files(self) -> list[str]:
        """The files of this call that a fact may cite, but for those that are as last seen."""
        seen = self.load(SEEN) or {}
        paths = [path for path in self.request.paths() if not os.path.isdir(path)]
        stamps = stamps_of(self.root, self.names_of(paths))
        unseen = [name for name, stamp in stamps.items() if stamp != seen.get(name, 0)]
        return unseen and may_be_cited(self.root, unseen)

    def search_transcript(self) -> tuple[bool, int]:
        """For a host with no event for a compaction: whether there is a new one, and the end."""
        mark = self.request.hooks.compaction_mark
        if not (mark and os.path.isfile(self.request.transcript)):
            return False, 0
        with open(self.request.transcript, "rb") as file:
            file.seek(self.load(OFFSET) or 0)
            return mark.encode() in file.read(), file.tell()

    def is_memory_owed(self) -> bool:
        return self.load(MEMORY) or self.search_transcript()[0] or self.missed_start()

    def missed_start(self) -> bool:
        return self.request.hooks.may_skip_start and not os.path.exists(self.path(BRIEFING))

    def late_corrections(self) -> str:
        text = self.load(LATE)
        return text if text and self.take(LATE) else ""

    def reminder(self) -> str:
        """What is said once, after the first edit inside the project."""
        for edit in self.request.edits:
            if real_path(edit.path).startswith(self.root + os.sep) and self.take(REMINDER):
                return _REMINDER_TEXT
        return ""


def quick_answer(request: Request, files: SessionFiles | None) -> str | None:
    """The text of the reply, or None if it takes the slow path to find that."""
    if request.moment not in (BEFORE_TOOL, AFTER_TOOL):
        return None
    if any(_is_guarded_anywhere(edit.path) for edit in request.edits):
        return None
    if request.moment == BEFORE_TOOL and not (request.written or request.own_command):
        return ""
    if not files:  # the project's own hook guards instruction files too, and what they import
        return None if request.moment == BEFORE_TOOL and not request.runs_everywhere else ""
    if files.may_concern_guard() or files.is_memory_owed() or files.unseen_files():
        return None
    if request.moment == AFTER_TOOL:
        return files.reminder()
    return None if files.watched_lines() is None else ""


def worktree_for_server(request: Request) -> str:
    """Before a call to memfile's MCP server, the linked worktree that the agent is in, if any.

    The server stays in the folder where the session began.
    """
    if not (request.tool.startswith("mcp__memfile__") and request.hooks.arguments_key):
        return ""
    tops = [_folders_in_repository(start)[-1] for start in (request.cwd, *request.roots)]
    is_elsewhere = tops[0] != tops[-1] and os.path.isfile(f"{tops[0]}/.git")
    return tops[0] if is_elsewhere and request.moment == BEFORE_TOOL else ""


def has_own_hook(request: Request) -> bool:
    """Whether the sender runs another host's hook here, and will run its own as well."""
    if request.installed_for in (request.host, PLUGIN):
        return False
    paths = [table.HOSTS[request.host].user_path(request.hooks.user_file)]
    for start in (request.cwd, *request.roots):
        paths += [f"{folder}/{request.hooks.file}" for folder in _folders_in_repository(start)]
    return any(f"hook {request.host}" in str(read_json(path)) for path in paths)


def session_files(request: Request) -> SessionFiles | None:
    """Those of the agent's project, if a session has begun there or it has files to look after."""
    for start in (request.cwd, *request.roots):
        folders = _folders_in_repository(start)
        is_repository = os.path.exists(f"{folders[-1]}/.git")
        markers = [_SESSIONS, ".memfile.toml", "MEMORY.md"]
        if is_repository and not request.is_users:
            markers += table.INSTRUCTION_FILES
        for marker in markers:
            for folder in folders:
                if os.path.exists(f"{folder}/{marker}"):
                    return SessionFiles(folders[-1] if is_repository else folder, request)
    return None


def _is_guarded_anywhere(path: str) -> bool:
    """Whether the file may be guarded, whatever a project's settings say."""
    real = real_path(path)
    if has_guarded_name(path) or has_guarded_name(real) or own_memory.host_of(real):
        return True
    return os.path.isfile(real) and os.stat(real).st_nlink > 1


def has_guarded_name(path: str) -> bool:
    path = f"/{path}".replace(os.sep, "/")
    folded = path.casefold()
    return folded.endswith(_ENDINGS) or "/.memfile/" in folded or table.is_instruction_name(path)


def _folders_in_repository(path: str) -> list[str]:
    """From `path` up to the root of its repository, or of the disk if it is in none."""
    folders = [path]
    while not os.path.exists(f"{path}/.git") and path != os.path.dirname(path):
        path = os.path.dirname(path)
        folders.append(path)
    return folders
