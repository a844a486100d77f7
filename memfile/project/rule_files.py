"""Which folder an instruction file is for, and when it loads: a rule's front matter says."""

import re
from functools import lru_cache, partial
from typing import NamedTuple

from memfile.git.trees import Tree
from memfile.hosts import table
from memfile.hosts.record import RuleFolder
from memfile.project import globs
from memfile.project.host_settings import values_in

_FRONT_MATTER = r"\A---[ \t\r]*\n(?s:.*?)(?m:^---[ \t\r]*$)\n?"
_EVERYTHING = frozenset(["**", "**/*"])
_MOST_EXPANSIONS = 256


class Trigger(NamedTuple):
    is_always: bool  # whether the rule loads at the start
    globs: list[str]


@lru_cache(maxsize=4096)
def scope_of(name: str) -> str:
    """The folder that an instruction file is for: `web/` for `web/.claude/rules/api.md`."""
    path = f"/{name}"
    for folder in table.INSTRUCTION_FOLDERS:
        above, found, _ = path.partition(f"/{folder.path}/")
        if found:
            return f"{above}/"[1:]
    endings = [file for file in table.INSTRUCTION_FILES if path.endswith(f"/{file}")]
    return name.removesuffix(max(endings, key=len, default=name.rpartition("/")[2]))


def folder_of(name: str) -> RuleFolder | None:
    """The host's rule folder that holds the file."""
    folder = table.folder_of(name)
    return folder if folder in table.RULE_FOLDERS else None


def front_matter(text: str) -> str:
    match = re.match(_FRONT_MATTER, text)
    return match[0] if match else ""


def trigger_of(folder: RuleFolder, text: str) -> Trigger:
    # No YAML parser would do: Cursor writes `globs: *.ts`, which is not YAML.
    header = front_matter(text)
    patterns = []
    for value in values_in(header, folder.globs_key):
        for part in re.split(r",(?![^{]*\})", value):
            if part.strip() not in ("", "null", "~"):
                patterns.append(part.strip())
    if folder.always:
        key, value = folder.always
        return Trigger(values_in(header, key) == [value], patterns)
    return Trigger(not patterns or not _EVERYTHING.isdisjoint(patterns), patterns)


def is_on_demand(name: str, text: str) -> bool:
    """Whether this is a rule file that its host does not load at the start."""
    folder = folder_of(name)
    return folder is not None and not trigger_of(folder, text).is_always


def match_nothing(patterns: list[str], tree: Tree) -> bool:
    """Whether no file fits any glob, even on the widest reading that a host may give it."""
    widened = []
    for pattern in patterns:
        if re.search(r"[\[(!]", pattern):  # beyond the syntax that all hosts share
            return False
        for expanded in _expand_braces(pattern):
            widened.append(f"**/{globs.cleaned(expanded).strip('/').removeprefix('**/')}")
    if len(widened) >= _MOST_EXPANSIONS:
        return False
    return not any(map(partial(globs.contains, tuple(widened)), tree.paths))


def example_of(pattern: str) -> str:
    """A path that the glob matches."""
    expanded = globs.cleaned(_expand_braces(pattern)[0]).replace("**/", "").strip("/")
    return re.sub(r"[*?]+", "x", expanded)


def _expand_braces(pattern: str) -> list[str]:
    done: list[str] = []
    waiting = [pattern]
    while waiting and len(done) < _MOST_EXPANSIONS:
        pattern = waiting.pop()
        if match := re.search(r"\{([^{}]*)\}", pattern):
            before, after = pattern[: match.start()], pattern[match.end() :]
            waiting += [before + choice.strip() + after for choice in match[1].split(",")]
        else:
            done.append(pattern)
    return done
