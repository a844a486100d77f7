"""The files in a host's rule folder, whose front matter says when each loads."""

import re
from functools import partial
from typing import NamedTuple

from memfile.git.trees import Tree
from memfile.hosts import table
from memfile.hosts.record import RuleFolder
from memfile.project import globs
from memfile.project.host_settings import values_in

_FRONT_MATTER = r"\A---[ \t\r]*\n(?s:.*?)(?m:^---[ \t\r]*$)\n?"
_EVERYTHING = ("**", "**/*")
_MOST_EXPANSIONS = 256


class Trigger(NamedTuple):
    is_always: bool  # whether the rule loads at the start
    globs: list[str]


def folder_of(name: str) -> RuleFolder | None:
    """The rule folder that holds the file, if it has a name that its host reads."""
    for folder in table.RULE_FOLDERS:
        if f"/{folder.path}/" in f"/{name}" and name.endswith(folder.suffixes):
            return folder
    return None


def front_matter(text: str) -> str:
    match = re.match(_FRONT_MATTER, text)
    return match[0] if match else ""


def trigger_of(folder: RuleFolder, text: str) -> Trigger:
    # No YAML parser would do: Cursor writes `globs: *.ts`, which is not YAML.
    header = front_matter(text)
    values = values_in(header, folder.globs_key)
    patterns = [part.strip() for value in values for part in re.split(r",(?![^{]*\})", value)]
    patterns = [pattern for pattern in patterns if pattern not in ("", "null", "~")]
    if any(pattern in _EVERYTHING for pattern in patterns) and not folder.always:
        return Trigger(True, [])
    if folder.always:
        key, value = folder.always
        return Trigger(values_in(header, key) == [value], patterns)
    return Trigger(not patterns, patterns)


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
