"""A team of people and agents at work in one repository, with review checked after each step."""

import random
import shutil

from faulty_git import FaultyGit
from histories.editor import INSTRUCTIONS, MEMORY_PATHS, Editor
from histories.oracle import KEY, PATH, Decision, Oracle, entries_of

from support import CLAUDE, Repo

FEATURES = ("subheadings", "instructions", "renames", "spelling", "rewriting", "driver", "faults")
_FAULTS = ("fail", "fail-after", "kill", "kill-after")
_NOON = 1_797_768_000  # on the date that the tests fix
_OUTSTANDING = ("pending", "violation")


class Team:
    """`program` is another memfile to run, in place of this checkout's."""

    def __init__(self, folder, seed, features=None, program=None):
        self.random = random.Random(seed)
        # Each history has only some features, so that rare combinations of the rest come up.
        chosen = {feature for feature in FEATURES if self.random.random() < 0.5}
        self.features = chosen if features is None else set(features)
        self.repo = Repo.create(folder / "shop")
        self.editor = Editor(self.repo, self.random, self.features)
        self.oracle = Oracle(self.repo.path)
        self.faulty = FaultyGit(folder / "faulty")
        self.program = program
        self.steps = [f"seed {seed}, with {sorted(self.features)}"]
        self.branch, self.branches = "main", ["main"]
        self.clock = _NOON
        self._last_situation = self._last_report = None
        self._found()

    def _found(self):
        self.editor.create_files()
        if "driver" in self.features:
            self.repo.write(".git/info/attributes", "MEMORY.md merge=memfile\n")
            command = f"{self.program or 'memfile'} merge-driver %O %A %B %L %P"
            self.repo.git("config", "merge.memfile.driver", command)
        self.commit()
        ids = [change["id"] for change in _outstanding(self._report())]
        self._run(self.repo, "review", *_options("--approve", ids), **self._tick())
        self.oracle.decisions[self.clock] = Decision({}, set(), self.editor.files())
        self.require(
            self.oracle.is_checkpoint(self.oracle.head()), "the first review left no checkpoint"
        )

    # Running things

    def require(self, condition, problem):
        assert condition, "\n".join([problem, f"in {self.repo.path}", *self.steps])

    def _tick(self):
        self.clock += 1
        return self._dates()

    def _dates(self):
        return dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{self.clock} +0000")

    def _run(self, repo, *args, may_die=False, **env):
        if self.program or may_die:
            return repo.process(self.program or "memfile", *args, **env)
        return repo.run(*args, **env)

    def _report(self):
        result = self._run(self.repo, "review", "--format", "json")
        self.require(result.code in (0, 1), f"review failed: {result.err}")
        self.require(result.code == bool(_outstanding(result.json)), "the exit code is wrong")
        return result.json

    # Steps

    def edit(self, how=None, ending=None):
        is_scripted = bool(how)
        how = how or self.editor.choose()
        ending = ending or self.random.choice(["agent"] * 4 + ["person", "staged", "unstaged"])
        before = self.oracle.entries(self.oracle.head())
        key = how()
        self.steps.append(f"{getattr(how, '__name__', 'edit')} {key}: {ending}")
        if ending == "staged":
            self.repo.git("add", "--all")
        elif ending != "unstaged":
            self.commit(by_agent=ending == "agent")
        is_agents = ending == "agent" and before.get(key) != self.editor.entries().get(key)
        if is_scripted or self.random.random() < 0.5:  # a review costs more than many edits
            self.check(agents_key=key if is_agents else None)

    def commit(self, by_agent=True):
        message = f"Change\n\n{CLAUDE}" if by_agent else "Change"
        self.repo.git("add", "--all")
        self.repo.process("git", "commit", "--message", message, **self._tick())

    def rename(self):
        old = self.editor.entries()[PATH][0].text
        new = self.random.choice([path for path in MEMORY_PATHS if path != old])
        self.steps.append(f"rename {old} to {new}")
        self.commit()
        (self.repo.path / new).parent.mkdir(exist_ok=True)
        self.repo.git("mv", old, new)
        self.commit(by_agent=self.random.random() < 0.5)
        self.check()

    def switch(self, name=None):
        name = name or self.random.choice([*self.branches[-3:], "main", f"b{len(self.branches)}"])
        self.steps.append(f"switch to {name}")
        self._last_situation = None  # main may move while this branch does not
        self.commit()
        if name not in self.branches:
            self.branches.append(name)
            self.repo.git("branch", name, "main")
        self.repo.git("switch", name)
        self.branch = name

    def integrate(self, how=None, other=None):
        """Merge, squash, rebase or revert. A conflict goes to one side, or ends the attempt."""
        if len(self.branches) == 1:
            self.switch("b1")
        ways = ["merge"] * 3
        if "rewriting" in self.features:
            ways += ["squash", "rebase", "rebase", "revert"]
        how = how or self.random.choice(ways)
        other = other or self.random.choice(self.branches[1:][-3:])
        self.commit()
        if how != "revert":
            brings_main = how == "rebase" or (self.branch != "main" and self.random.random() < 0.3)
            self.switch(other if brings_main else "main")
            other = "main" if brings_main else other
        side = f"--strategy-option={self.random.choice(['ours', 'theirs'])}"
        commands = {
            "merge": ["merge", "--no-edit", self.random.choice(["--ff", "--no-ff"]), side, other],
            "squash": ["merge", "--squash", side, other],
            "rebase": ["rebase", side, other],
            "revert": ["revert", "--no-edit", f"HEAD~{self.random.randrange(3)}"],
        }
        start = self.oracle.head()
        has_failed = self.repo.process("git", *commands[how], **self._tick()).code
        if has_failed or not self._is_well_formed():
            self.repo.process("git", commands[how][0], "--abort")
            self.repo.git("reset", "--hard", start)
            return
        self.steps.append(f"git {' '.join(commands[how])}")
        self.commit(by_agent=False)
        self.check()

    def _is_well_formed(self):
        """One memory file, no line doubled and no subheading lost, as a person would see to."""
        entries = self.editor.entries()
        first = self.oracle.entries(self.oracle.git("rev-list", "--max-parents=0", "main").strip())
        fixed = [key for key, (value,) in first.items() if not value.line.startswith("- ")]
        is_single = all(len(values) == 1 for values in entries.values())
        return is_single and all(key in entries for key in fixed) and len(self.editor.items()) > 1

    def step(self):
        steps = [self.edit] * 7 + [self.decide] * 2 + [self.approve_everything] * 4
        steps += [self.switch] * 3 + [self.integrate] * 3
        if "renames" in self.features:
            steps.append(self.rename)
        self.random.choice(steps)()

    # Checks

    def check(self, agents_key=None):
        """Review the working tree. Returns what is outstanding, and the oracle's expectations."""
        head = self.oracle.head()
        situation = head, self.branch, self.editor.files()
        if situation != self._last_situation:
            self._last_situation, self._last_report = situation, self._report()
        report, base = self._last_report, None
        if self.branch == "main":
            newest = self.oracle.newest(
                self.oracle.checkpoints(self.oracle.git("rev-list", head).split())
            )
            self.require(report["base"] in newest, "the base is not a newest checkpoint")
        else:
            base = report["base"]
            bases = self.oracle.git("merge-base", "--all", "main", head).split()
            self.require(base in bases, "the base is not the merge base")
        now = self.editor.entries()
        expected = self.oracle.expect(head, now, base)
        outstanding = [change for change in _outstanding(report) if not change["only_in_head"]]
        asked = {key: change for change in outstanding for key in _keys_of(change)}
        for key, expectation in sorted(expected.items()):
            about = f"{key}: {expectation.before} is now {now.get(key)}"
            self.require(key in asked or not expectation.must_ask, f"not asked about {about}")
            is_reordered = key in asked and _is_reordered_instruction(asked[key])
            is_needless = key in asked and not (expectation.may_ask or is_reordered)
            self.require(not is_needless, f"needlessly asked about {about}\n{asked.get(key)}")
        committed = self.oracle.expect(head, self.oracle.entries(head), base)
        in_head = {key for change in _outstanding(report) for key in _keys_of(change)}
        for key, expectation in committed.items():
            is_hidden = expectation.must_ask and key not in in_head
            self.require(not is_hidden, f"only the working tree undoes {key}, and that passes")
        for key in in_head - asked.keys():
            is_needless = not committed[key].may_ask and key not in self._instruction_keys(head)
            self.require(not is_needless, f"needlessly asked about {key} in HEAD")
        if agents_key in asked and expected[agents_key].must_ask:
            self._check_status(asked[agents_key])
        return outstanding, expected

    def _instruction_keys(self, commit):
        return set(KEY.findall(self.oracle.files(commit).get(INSTRUCTIONS, "")))

    def _check_status(self, change):
        if change["section"] == "RULES":
            self.require(change["status"] == "violation", f"an agent's rule is pending: {change}")
        elif change["path"] == INSTRUCTIONS or change["kind"] in ("added", "deleted"):
            self.require(change["status"] == "pending", f"it is no violation: {change}")

    def approve_everything(self):
        self.decide(verdicts=["--approve"], share=1)

    def decide(self, verdicts=("--approve", "--reject"), share=0.6, every_call=False):
        outstanding, expected = self.check()
        chosen = {option: [] for option in ("--approve", "--reject")}
        for change in outstanding:
            if self.random.random() < share:
                chosen[self.random.choice(verdicts)].append(change)
        if not any(chosen.values()):
            return
        command, keys = ["review"], {}
        for option, changes in chosen.items():
            command += _options(option, [change["id"] for change in changes])
            keys[option] = {key for change in changes for key in _keys_of(change)}
        approved, rejected = keys["--approve"], keys["--reject"]
        self.steps.append(f"approve {sorted(approved)}, reject {sorted(rejected)}")

        before = self._three_trees()
        if any(_has_a_third_version(before, key, expected[key]) for key in approved):
            # That version is not the line decided and may stay, which would double its key.
            self.commit()
            before = self._three_trees()
        self._carry_out(command, every_call)
        after = self._three_trees()
        # A rejection that brings back an approved version, and not the base's, approves it anew.
        reinstated = {
            key for key in rejected if after["files"].get(key) not in expected[key].before
        }
        approvals = {
            key: (expected[key].before, after["files"].get(key)) for key in approved | reinstated
        }
        head = self.oracle.head()
        self.oracle.decisions[self.clock] = Decision(approvals, rejected, self.oracle.files(head))
        self._check_effect(before, after, approved, rejected, expected)
        if self.oracle.is_checkpoint(head):
            unsettled = [k for k, e in self.oracle.expect_of_checkpoint(head).items() if e.must_ask]
            self.require(not unsettled, f"a checkpoint, with {unsettled} unapproved")
        again = {key for change in self.check()[0] for key in _keys_of(change)}
        self.require(not again & (approved | rejected), f"{again} is still outstanding")

    def _three_trees(self):
        head = self.oracle.entries(self.oracle.head())
        index = entries_of(self.oracle.files())
        return {"HEAD": head, "index": index, "files": self.editor.entries()}

    def _check_effect(self, before, after, approved, rejected, expected):
        for tree, entries in after.items():
            for key in sorted({*entries, *before[tree], *approved, *rejected}):
                if key in approved:
                    allowed = {before["files"].get(key)}
                elif key in rejected:
                    seen, own = before["files"].get(key), before[tree].get(key)
                    # A version other than the one that the person saw is not the line decided.
                    allowed = self._restorable(key, expected[key], seen) | ({own} - {seen})
                else:
                    allowed = {before[tree].get(key)}
                value = entries.get(key)
                self.require(value in allowed, f"{tree} has {key} as {value}, not in {allowed}")

    def _restorable(self, key, expectation, rejected):
        """What the base had, or a version that a person has approved or written since."""
        approvals = (decision.approved.get(key) for decision in self.oracle.decisions.values())
        approved = {new for _, new in filter(None, approvals)}
        return (expectation.before | approved | expectation.by_people) - {rejected}

    def _carry_out(self, command, every_call):
        """Decide. Then, on copies of the repository as it was, decide with git going wrong."""
        has_faults = every_call or ("faults" in self.features and self.random.random() < 0.5)
        if has_faults:
            pristine = self._copy(self.repo, "pristine")
        result = self._run(self.repo, *command, **self._tick(), **self.faulty.env())
        self.require(result.code in (0, 1), f"the decision failed: {result.err}")
        if not has_faults:
            return
        calls = self.faulty.calls()
        commit_point = next(n for n, call in enumerate(calls, 1) if "update-ref" in call)
        if every_call:  # the calls after the commit point belong to the report
            trials = [("fail", number) for number in range(1, commit_point + 1)]
        else:
            numbers = self.random.randint(1, len(calls)), commit_point - self.random.randrange(8)
            trials = [(self.random.choice(_FAULTS), number) for number in numbers]
        outcomes = _snapshot(pristine), _snapshot(self.repo)
        for fault, number in trials:
            self._try_fault(pristine, command, fault, number, calls[number - 1], *outcomes)

    def _try_fault(self, pristine, command, fault, number, call, nothing, everything):
        repo = self._copy(pristine, "trial")
        env = self._dates() | self.faulty.env(fault, number)
        # A process that stays running answers until memfile ends, so nothing comes after it.
        if "--batch" in call or "--stdin -z" in call or "--stdin-paths" in call:
            env["FAULT"] = fault.removesuffix("-after")
        result = self._run(repo, *command, may_die="kill" in fault, **env)
        about = f"{fault} at call {number}, git {call[:80]}: exit {result.code}, {result.err}"
        self.require(result.code in (0, 1, 2, -9), f"a crash after {about}")
        if result.code == -9:
            self._run(repo, "context", "--file", self._memory_path(pristine))
        allowed = [everything] if result.code in (0, 1) else [nothing, everything]
        self.require(_snapshot(repo) in allowed, f"half a decision after {about}")

    def _memory_path(self, repo):
        return next(path for path in MEMORY_PATHS if (repo.path / path).exists())

    def _copy(self, repo, name):
        target = self.repo.path.with_name(name)
        shutil.rmtree(target, ignore_errors=True)
        return Repo(shutil.copytree(repo.path, target))


def _has_a_third_version(trees, key, expectation):
    """Whether HEAD or the index has neither the base's version nor the working tree's."""
    known = {*expectation.before, trees["files"].get(key)}
    return any(entries.get(key) not in known for entries in trees.values())


def _snapshot(repo):
    """HEAD, the index, the working files and the record of removed lines."""
    paths = (*MEMORY_PATHS, INSTRUCTIONS, ".memfile/local/removed.jsonl")
    files = {path: repo.read(path) for path in paths if (repo.path / path).exists()}
    return repo.git("status", "--porcelain=v2", "--branch", "--no-renames"), files


def _outstanding(report):
    return [change for change in report["changes"] if change["status"] in _OUTSTANDING]


def _keys_of(change):
    keys = set(KEY.findall(f"{change['old']} {change['new']}"))
    return keys or {PATH}


def _is_reordered_instruction(change):
    """Order counts in an instruction file, and the oracle does not follow it."""
    return change["path"] == INSTRUCTIONS and change["kind"] == "moved"


def _options(option, values):
    return [word for value in values for word in (option, value)]
