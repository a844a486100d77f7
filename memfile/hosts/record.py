"""What memfile knows about an agent program. `table` has the values."""


# The edit hook reads the table on every tool call, so this module imports neither `typing`,
# `dataclasses` nor `pathlib`: each would add a tenth or more to the hook's time.
# ruff: noqa: PTH111, PTH118

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import dataclass_transform

    @dataclass_transform(kw_only_default=True, frozen_default=True)
    class Record: ...

else:
    from types import SimpleNamespace as Record

# The moments at which a host runs memfile's hook.
START = "start"
PROMPT = "prompt"
BEFORE_TOOL = "before tool"
AFTER_TOOL = "after tool"
SUBAGENT = "subagent"
COMPACTION = "compaction"  # only for a host that has no START after it
STOP = "stop"


class Setting(Record):
    """A key in one of a host's settings files."""

    file: str
    key: str


class RuleFolder(Record):
    """A folder whose files, at any depth, are instructions."""

    path: str
    suffixes: tuple[str, ...] = (".md",)
    globs_key: str = ""  # the front matter key that limits a rule to some paths
    # The key and value that make a rule load at the start. Unset, a rule with no globs does.
    always: tuple[str, str] | None = None


class Limit(Record):
    """How much a host loads. The rest is dropped in silence."""

    size: int
    unit: str  # "lines", "bytes" or "characters"
    paths: tuple[str, ...]  # file names, and folders with a final slash
    is_for_chain: bool = False  # whether it bounds all the files together, and not each one
    skips_file: bool = False  # whether a file that is too long is left out whole
    skips_comments: bool = False  # whether front matter and comments do not count
    setting: Setting | None = None  # gives it another size

    def covers(self, path: str) -> bool:
        for covered in self.paths:
            if covered.endswith("/") and f"/{covered}" in f"/{path}":
                return True
            if f"/{path}".endswith(f"/{covered}"):
                return True
        return False


class OwnMemory(Record):
    """The memory that a host writes for itself, outside the repository."""

    title: str
    folder: str  # inside the user's folder; `*` stands for the project
    index: str = "MEMORY.md"  # the file that is loaded at the start
    limits: tuple[Limit, ...] = ()
    registry: str = ""  # the user's file that says what `*` is; else it is the project's path
    folder_setting: Setting | None = None  # the user's setting that names another folder


class Event(Record):
    name: str  # as the host spells it
    matcher: str = ""  # a pattern for the tools, or the triggers, that it is wanted for
    reply: Callable[[str], dict[str, object]] | None = None  # how the host wants to hear a text


class Permissions(Record):
    """The list of shell commands that a host runs without asking."""

    file: str
    user_file: str
    address: tuple[str, str]  # the keys that lead to the list
    rule: str  # an item of it, with `{}` for the name of a memfile command
    # Whether the list is left alone unless it already allows some shell command.
    only_extends: bool = False
    # A file in the user's folder that serves in place of the list, with `{}` for the commands.
    user_policy: str = ""


class Hooks(Record):
    # Installing them.
    file: str  # the project's settings
    user_file: str  # the same, in the user's folder
    toml_file: str = ""  # settings in TOML that may hold the hooks instead
    events: dict[str, Event]  # by moment
    entry: Callable[[str], dict[str, object]]  # the settings that run a command
    # This means the same in sh and PowerShell: a missing memfile blocks nobody's work.
    command_ending: str = "; exit 0"
    is_versioned: bool = False  # whether the file needs `"version": 1`
    names_event: bool = True  # whether the input says which event it is for
    runs_in_subfolders: bool = True  # whether the project's hooks run when it starts in one
    permissions: Permissions | None = None
    note: str = ""  # what is left to do after installing
    trust_advice: str = "It may not trust the hooks of a new folder."

    # Answering them.
    max_characters: int = 9_000  # past about 10,000, hosts show the model a preview instead
    max_tokens: int | None = None
    message_key: str = ""  # the field of a reply that is shown to the person
    loads_at: str = START  # the moment at which the memory is handed over
    resume_drops_start: bool = False  # whether a resumed session has lost START's reply
    compaction_mark: str = ""  # with no event for it, how the transcript shows a compaction
    subagent_tool: str = ""  # with no SUBAGENT event, the tool that starts one


class CommitMarks(Record):
    """How an agent signs commits, all in lower case."""

    addresses: tuple[str, ...] = ()
    github_logins: tuple[str, ...] = ()
    trailers: tuple[str, ...] = ()
    name_suffix: str = ""


class Host(Record):
    name: str  # as commands spell it
    title: str

    # What it loads from a project. Paths are relative to each folder that it looks in.
    files: tuple[str, ...] = ()
    fallback_files: tuple[str, ...] = ()  # loaded only where none of `files` exists
    falls_back_by_folder: bool = False  # whether that is decided anew in each folder
    files_setting: Setting | None = None  # names more `files`
    fallback_setting: Setting | None = None  # names more `fallback_files`
    rule_folders: tuple[RuleFolder, ...] = ()
    loads_nested: bool = False  # whether it also looks in folders below the root
    import_depth: int = 0  # how many hops of `@path` it follows
    imports_from_above: bool = True  # whether it follows one out of the folder that it starts in
    imports_need_spaces: bool = False  # whether `**@path**` and `@path,` are mere text
    skips_html: bool = False  # whether it drops comments and front matter, and imports in HTML
    repeats: str = "always"  # whether it loads a text again: "never", as "imports", or "always"
    list_settings: tuple[Setting, ...] = ()  # name further files to load
    limits: tuple[Limit, ...] = ()

    # What it keeps for the user.
    user_folder: str = ""  # inside the home folder
    user_folder_variable: str = ""  # names another place for `user_folder`
    home_variable: str = ""  # names another home folder
    user_files: tuple[str, ...] = ()  # instructions for every project, in `user_folder`
    own_memory: OwnMemory | None = None

    # How it is set up.
    signs: tuple[str, ...] = ()  # like a file or rule folder of its own, these show it is in use
    settings_files: tuple[str, ...] = ()  # beside those of `hooks`
    hooks: Hooks | None = None
    root_variable: str = ""  # tells its hooks and servers where the project is

    # How it shows itself.
    variables: tuple[str, ...] = ()  # set in the shells that it starts
    shared_variables: tuple[str, ...] = ()  # its editor extension sets these for people too
    agent_value: str = ""  # what it sets AGENT to
    marker_file: str = ""
    marks: CommitMarks = CommitMarks()

    @property
    def file_lists(self) -> tuple[str, ...]:
        """The settings files that can make the host load further files."""
        settings = (self.files_setting, self.fallback_setting, *self.list_settings)
        return tuple(setting.file for setting in settings if setting)

    def user_path(self, name: str = "") -> str:
        """Where `name` is in the user's own folder for this host."""
        home = os.environ.get(self.home_variable) or os.path.expanduser("~")
        folder = os.environ.get(self.user_folder_variable) or os.path.join(home, self.user_folder)
        return os.path.normpath(os.path.join(folder, name))


# The forms in which hosts want their settings and a hook's replies.

_TIMEOUT_SECONDS = 30

GEMINI_POLICY = """[[rule]]
toolName = "run_shell_command"
commandPrefix = {}
decision = "allow"
priority = 100
"""


def grouped_entry(command: str) -> dict[str, object]:
    return {"hooks": [{"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}]}


def grouped_entry_in_milliseconds(command: str) -> dict[str, object]:
    return {"hooks": [{"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS * 1000}]}


def plain_entry(command: str) -> dict[str, object]:
    return {"command": command, "timeout": _TIMEOUT_SECONDS}


def entry_for_each_shell(command: str) -> dict[str, object]:
    return {
        "type": "command",
        "bash": command,
        "powershell": command,
        "timeoutSec": _TIMEOUT_SECONDS,
    }


def reply(*text_keys: str, **fixed: str) -> Callable[[str], dict[str, object]]:
    """A reply with the `fixed` fields, and the text under each of `text_keys`."""
    return lambda text: {**fixed, **dict.fromkeys(text_keys, text)}


def nested_reply(event: str, text_key: str, **fixed: str) -> Callable[[str], dict[str, object]]:
    return lambda text: {"hookSpecificOutput": {"hookEventName": event, **fixed, text_key: text}}


def with_prompt(arguments: dict[str, object], prompt: str) -> dict[str, object]:
    """A reply that gives a tool call another prompt. The host wants all of its arguments back."""
    changed = {**arguments, "prompt": prompt}
    return {"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": changed}}
