"""What review must and may hold outstanding, worked out from docs/review.md and git alone.

Nothing here comes from memfile. Every generated entry and subheading holds a key such as `k17`,
which stays through rewordings and moves, so no entries have to be paired up.
"""

import re
import subprocess
from dataclasses import dataclass, field
from typing import NamedTuple

KEY = re.compile(r"\bk\d+\b")
PATH = "path"  # the key of where the memory file lies


@dataclass(frozen=True)
class Value:
    """What an entry says, and where. Two that differ in layout alone are equal."""

    section: str
    subheading: str
    text: str
    line: str = field(default="", compare=False)


def entries_of(files):
    """Each key's values in `{path: text}`. There are several only where a merge doubled a line."""
    found = {}
    for path, text in sorted(files.items()):
        if path.endswith("MEMORY.md"):
            found[PATH] = (*found.get(PATH, ()), Value("", "", path, path))
        section = subheading = ""
        for line in text.splitlines():
            key = KEY.search(line)
            if line.startswith("## "):
                section, subheading = line[3:], ""
            elif line.startswith("### "):
                subheading = key[0]
                found[key[0]] = (*found.get(key[0], ()), Value(section, "", line, line))
            elif key:
                value = Value(section, subheading, line[2:].replace("**", ""), line)
                found[key[0]] = (*found.get(key[0], ()), value)
    return found


class Decision(NamedTuple):
    """What a person decided in one commit, as the test saw it happen."""

    approved: dict  # key -> (the values that it could have replaced, the new value)
    rejected: set
    files: dict


class Expectation(NamedTuple):
    before: set  # the values that a change is measured from; several if reviews disagree
    must_ask: bool
    may_ask: bool
    by_people: frozenset = frozenset()  # a rule's versions in people's commits since the base


class Oracle:
    def __init__(self, root):
        self.root = root
        self.decisions = {}  # by author time, which a rebase keeps
        self._files = {}
        self._entries = {}
        self._parents = {}
        self._ancestors = {}  # each commit's, itself included
        self._time = {}
        self._has_checkpoint = {}
        self._by_agents = set()
        self._verdicts = {}

    def git(self, *args):
        command = ["git", "-C", self.root, *args]
        return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout

    def head(self):
        """HEAD's id, after reading any commits that are new."""
        layout = "--format=%H|%P|%at|%(trailers:key=Memfile-Reviewed,separator=%x20)"
        layout += "|%(trailers:key=Co-authored-by,separator=%x20)"
        for row in self.git("log", "--reverse", "--topo-order", layout).splitlines():
            commit, parents, time, checkpoint, agent = row.split("|")
            if commit not in self._parents:
                self._parents[commit] = parents.split()
                if agent:
                    self._by_agents.add(commit)
                inherited = (self._ancestors[parent] for parent in parents.split())
                self._ancestors[commit] = {commit}.union(*inherited)
                self._time[commit], self._has_checkpoint[commit] = int(time), bool(checkpoint)
        return commit

    def files(self, commit=None):
        """The markdown files of a commit, or else of the index."""
        if commit not in self._files or commit is None:
            files = {}
            for row in self.git(
                "grep", "-z", "-e", "", commit or "--cached", "--", "*.md"
            ).splitlines():
                name, _, line = row.partition("\0")
                path = name.removeprefix(f"{commit}:")
                files[path] = files.get(path, "") + line + "\n"
            self._files[commit] = files
        return self._files[commit]

    def entries(self, commit):
        if commit not in self._entries:
            self._entries[commit] = entries_of(self.files(commit))
        return self._entries[commit]

    def is_checkpoint(self, commit):
        """A checkpoint is invalid once a rebase has put it on other memory."""
        decision = self.decisions.get(self._time[commit])
        return bool(
            self._has_checkpoint[commit] and decision and decision.files == self.files(commit)
        )

    def checkpoints(self, commits):
        return {commit for commit in commits if self.is_checkpoint(commit)}

    def newest(self, commits):
        """Those that no other of them descends from."""
        older = set().union(*(self._ancestors[commit] - {commit} for commit in commits))
        return set(commits) - older

    def trusted(self, checkpoints, key):
        """The key's value by the newest checkpoints that changed it: their entry-wise merge."""
        deciding = self.newest(
            {checkpoint for checkpoint in checkpoints if self._changes(checkpoint, key)}
        )
        return {self.entries(checkpoint).get(key) for checkpoint in deciding} or {None}

    def _changes(self, checkpoint, key):
        if (checkpoint, key) not in self._verdicts:
            earlier = self.trusted(
                self.checkpoints(self._ancestors[checkpoint] - {checkpoint}), key
            )
            self._verdicts[checkpoint, key] = earlier != {self.entries(checkpoint).get(key)}
        return self._verdicts[checkpoint, key]

    def expect(self, head, now, base=None, checkpoints=None):
        """For each key, given the entries `now`. With no `base`, as on the default branch."""
        reached = self._ancestors[head]
        if base:
            settled = self._ancestors[base]
        else:
            checkpoints = self.checkpoints(reached) if checkpoints is None else checkpoints
            settled = set().union(*(self._ancestors[checkpoint] for checkpoint in checkpoints))
        keys = set(now).union(*(self.entries(commit) for commit in reached))
        expectations = {}
        for key in keys:
            before = {self.entries(base).get(key)} if base else self.trusted(checkpoints, key)
            expected = self._expect(head, reached - settled, key, before, now.get(key))
            written = self._rules_by_people(reached - settled, key)
            may_ask = expected.may_ask or bool(written - {now.get(key)})
            expectations[key] = expected._replace(may_ask=may_ask, by_people=written)
        return expectations

    def _rules_by_people(self, commits, key):
        found = set()
        for commit in commits - self._by_agents:
            value = self.entries(commit).get(key)
            is_new = all(self.entries(p).get(key) != value for p in self._parents[commit])
            if value and is_new and value[0].section == "RULES":
                found.add(value)
        return frozenset(found)

    def expect_of_checkpoint(self, checkpoint):
        """What would be outstanding at a checkpoint, had it not been made."""
        earlier = self.checkpoints(self._ancestors[checkpoint] - {checkpoint})
        return self.expect(checkpoint, self.entries(checkpoint), checkpoints=earlier)

    def _expect(self, head, recent, key, before, value):
        approvals = {c: approval for c in recent if (approval := self._approval(c, key))}
        if value in before:
            is_plain = len(before) == 1 and not approvals
            return Expectation(before, self._is_lost_rule(recent, key, value), not is_plain)
        fitting = [commit for commit, (_, new) in approvals.items() if new == value]
        could_count = any(self._survives(commit, head, key) for commit in fitting)
        surely_counts = len(before) == 1 and any(
            _as_written(approvals[commit][0]) == _as_written(before)
            and self._is_untouched(commit, recent, key)
            for commit in fitting
        )
        surely_counts = surely_counts and _lines(value) == _lines(self.entries(head).get(key))
        return Expectation(before, not could_count, not surely_counts)

    def _decision(self, commit):
        return self.decisions.get(self._time[commit], Decision({}, set(), {}))

    def _approval(self, commit, key):
        return self._decision(commit).approved.get(key)

    def _is_lost_rule(self, recent, key, value):
        """A rule that was approved since the base, and has gone again, shows as deleted."""
        deciding = [
            c for c in recent if self._approval(c, key) or key in self._decision(c).rejected
        ]
        if value is not None or len(deciding) != 1 or not self._approval(deciding[0], key):
            return False
        before, approved = self._approval(deciding[0], key)
        is_rule = approved is not None and approved[0].section == "RULES"
        return is_rule and before == {None} and self.entries(deciding[0]).get(key) == approved

    def _survives(self, approval, head, key):
        """Whether some line of history carries the approved value to HEAD unchanged."""
        value = self._approval(approval, key)[1]
        waiting, seen = [head], set()
        while waiting:
            commit = waiting.pop()
            if commit not in seen and self.entries(commit).get(key) == value:
                seen.add(commit)
                waiting += self._parents[commit]
        return approval in seen

    def _is_untouched(self, approval, recent, key):
        """Whether the approval's commit has what it approved, and no other has touched that."""
        if self.entries(approval).get(key) != self._approval(approval, key)[1]:
            return False
        for commit in recent - self._ancestors[approval]:
            lines = _lines(self.entries(commit).get(key))
            is_later = approval in self._ancestors[commit]
            versions = [approval] if is_later else self._parents[commit]
            if any(lines != _lines(self.entries(version).get(key)) for version in versions):
                return False
        return True


def _as_written(versions):
    """An approval names the old entry's very text, so from another layout it is asked again."""
    return sorted(map(_lines, versions))


def _lines(values):
    return [(value.subheading, value.line) for value in values or ()]
