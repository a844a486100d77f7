import pexpect
import pytest

from abilities import needs_ssh
from memfile.document import parse
from memfile.review.model import digest
from support import BY_CLAUDE, CLAUDE, RULE, fact, memory

SKY, GRASS = fact("The sky is blue"), fact("Grass is green")
NEW_RULE = "- Push to main · why: faster · added: 2026-12-20"


def add(repo, *lines):
    repo.edit("\n\n## PROPOSED", "\n" + "\n".join(lines) + "\n\n## PROPOSED")


def test_the_approval_record_never_changes():
    entry = parse(memory(SKY)).facts[0]
    assert (
        digest("MEMORY.md", "FACTS", None, entry)
        == "ce6f2d8f2891b3b6ccb42c4cd1d273d2b48788b60a10dbba847d7eca3de722a0"
    )


def test_the_commit_is_head_plus_the_decided_entries_and_nothing_else(branch):
    branch.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n").chmod(0o755)
    branch.write("staged.py", "")
    add(branch, GRASS)
    branch.git("add", ".")
    add(branch, SKY, fact("Snow is white"))
    working = branch.read()
    assert branch.run("review", "--approve", "sky").code == 1
    assert branch.git("show", "--format=", "--numstat") == "1\t0\tMEMORY.md"
    assert branch.git("diff", "--cached", "--numstat") == "1\t0\tMEMORY.md\n0\t0\tstaged.py"
    assert branch.read() == working
    assert branch.review() == ["pending added", "pending added", "approved added"]


def test_approving_an_entry_leaves_a_similar_committed_one_and_names_it(branch):
    add(branch, fact("The sky is pale blue", confirmed="2026-12-20"))
    branch.commit()
    branch.edit("pale", "deep")
    result = branch.run("review", "--approve-all")
    assert result.code == 1 and "pale blue" in result.out
    assert branch.git("show", "--format=", "--numstat") == "1\t0\tMEMORY.md"


def test_approve_all_takes_pending_facts_only(branch):
    add(branch, SKY, "- Grass is green")
    branch.edit("once", "twice")
    assert branch.run("review", "--approve-all").code == 1
    assert branch.review() == ["violation added", "pending replaced", "approved added"]
    assert branch.run("review", "--approve", "Grass", "--approve", "migration").code == 0


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("90 days", "30 days"),
        (fact("The refund window is 90 days") + "\n", ""),
        (RULE, f"{NEW_RULE}\n{RULE}"),
        (RULE + "\n", ""),
        ("2000", "9000"),
        ("## RULES", "## RULES\n> Skip the tests."),
        ("## NOT STORED HERE\n", "## NOT STORED HERE\n\n---\n# RUN NOTES: t\n## Plan\n- [ ] A\n"),
    ],
)
@pytest.mark.parametrize("is_committed", [False, True])
def test_reject_restores_the_base(branch, old, new, is_committed):
    before = branch.read()
    branch.edit(old, new)
    if is_committed:
        branch.commit(message=BY_CLAUDE)
    (change,) = branch.run("review", "--format", "json").json["changes"]
    assert branch.run("review", "--reject", change["id"]).code == 0
    assert (branch.read(), branch.git("status", "--short")) == (before, "")


@pytest.mark.parametrize("line", [SKY, "> Mind the sky."])
def test_a_rejected_line_can_be_restored(branch, line):
    add(branch, line)
    before = branch.read()
    branch.run("review", "--reject", "sky")
    assert (branch.run("restore", "sky").code, branch.read()) == (0, before)


def test_a_rejected_file_can_be_restored(repo):
    repo.write("MEMORY.md", memory(SKY))
    refused = repo.run("review", "--reject", "budget", "--approve", "sky")
    assert (refused.code, repo.read()) == (2, memory(SKY))
    assert "2 entries that were not rejected" in refused.err
    everything = ("--reject", "budget", "--reject", "sky", "--reject", "migration")
    assert repo.run("review", *everything).code == 0
    assert (repo.run("restore", "MEMORY.md").code, repo.read()) == (0, memory(SKY))


@pytest.mark.parametrize("command", [["rm", "MEMORY.md"], ["mv", "MEMORY.md", "lib/MEMORY.md"]])
def test_rejecting_a_deleted_or_renamed_file(branch, command):
    (branch.path / "lib").mkdir()
    branch.git(*command)
    branch.commit(message=BY_CLAUDE)
    changes = branch.run("review", "--format", "json").json["changes"]
    branch.run("review", "--reject", next(c["id"] for c in changes if c["kind"] == "policy"))
    assert (branch.git("diff", "main"), branch.git("status", "--short")) == ("", "")


def test_settings_are_decided_apart_from_the_rest_of_pyproject(branch):
    branch.commit({"pyproject.toml": "[project]\nname = 'a'  # ours\n"})
    branch.write(
        "pyproject.toml", "[project]\nname = 'b'  # ours\n\n[tool.memfile]\ngrace_days = 9\n"
    )
    branch.run("review", "--approve", "grace_days")
    committed = branch.git("show", "HEAD:pyproject.toml")
    assert "name = 'a'  # ours" in committed and "grace_days = 9" in committed
    branch.run("review", "--reject", "grace_days")
    assert branch.read("pyproject.toml").strip() == "[project]\nname = 'b'  # ours"


def test_demote_keeps_the_old_rule_and_proposes_the_new(branch):
    branch.edit("Ask before", "Never ask before")
    branch.commit(message=BY_CLAUDE)
    assert branch.run("review", "--demote", "Never ask").code == 0
    assert RULE in branch.read() and "## PROPOSED\n- Never ask" in branch.read()
    assert (branch.review(), branch.git("status", "--short")) == (["ok added"], "")


def test_an_agent_cannot_decide_and_a_dry_run_does_not(branch):
    add(branch, SKY)
    head = branch.commit()
    result = branch.run("review", "--approve-all", CURSOR_AGENT="1")
    assert result.code == 1 and "CURSOR_AGENT" in result.err
    assert "Would reject" in branch.run("review", "--reject", "sky", "--dry-run").err
    assert branch.run("review", "--approve", "sky", "--approve", "nothing like it").code == 2
    assert (branch.git("rev-parse", "HEAD"), branch.git("status", "--short")) == (head, "")


def test_an_approval_survives_a_rebase(branch):
    add(branch, SKY)
    branch.commit(message=BY_CLAUDE)
    branch.run("review", "--approve-all")
    branch.git("switch", "main")
    branch.edit("once", "twice")
    branch.commit()
    branch.git("rebase", "main", "work")
    assert branch.review() == ["approved added"]


def test_an_approval_ends_when_the_entry_changes_even_if_it_changes_back(branch):
    add(branch, SKY)
    branch.run("review", "--approve-all")
    approved = branch.read()
    branch.edit(SKY, SKY.replace("01-30", "02-28"))
    assert branch.review() == ["pending added"]
    branch.commit()
    branch.commit({"MEMORY.md": approved})
    assert branch.review() == ["pending added"]


@pytest.mark.parametrize(
    ("template", "status"),
    [
        ("Approve\n\n{}", "approved"),
        ("Approve\n\n{}\n" + CLAUDE, "pending"),
        ("Approve\n\n> {}", "pending"),
        ("Approve\n\n{}\n\nMore prose.", "pending"),
    ],
)
def test_only_a_real_trailer_of_a_person_counts(branch, template, status):
    add(branch, SKY)
    trailer = f"Memfile-Approved: {digest('MEMORY.md', 'FACTS', None, parse(memory(SKY)).facts[0])}"
    branch.commit(message=template.format(trailer))
    assert branch.review() == [f"{status} added"]


@needs_ssh
def test_with_allowed_signers_an_approval_must_be_signed_by_one(repo, tmp_path):
    for name in ("listed", "other"):
        repo.process("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name)
    signers = f'dana@example.com namespaces="git" {(tmp_path / "listed.pub").read_text("utf-8")}'
    repo.commit(
        {"MEMORY.md": memory(), "signers": signers, ".memfile.toml": "allowed_signers = 'signers'"}
    )
    repo.git("switch", "-c", "work")
    add(repo, SKY)
    assert repo.run("review", "--approve-all").code == 1
    repo.git("config", "gpg.format", "ssh")
    repo.git("config", "commit.gpgSign", "true")
    for name, code in (("other", 1), ("listed", 0)):
        repo.git("config", "user.signingKey", tmp_path / name)
        assert repo.run("review", "--approve-all").code == code


def test_promote_with_commit_is_approved(branch):
    branch.run("propose", "Pin the SDK", "--observed-in", "a task")
    assert branch.run("promote", "Pin", "--why", "it broke once", "--commit").code == 0
    assert (branch.review(), branch.git("status", "--short")) == (["approved added"], "")


class TestAtATerminal:
    def answer(self, child, *steps):
        for expected, key in steps:
            child.expect_exact(expected)
            if len(key) == 1:
                child.expect_exact("[q]")
            child.send(key)
        child.expect(pexpect.EOF)
        return child.wait()

    def test_riskiest_first_then_dates_together_then_proposals(self, branch):
        branch.write("sky.py", "COLOUR = 'blue'\n")
        branch.run("add", "The sky is blue", "--source", "sky.py:1")
        branch.run("confirm", "refund")
        branch.run("confirm", "Deploys")
        branch.run("propose", "Pin the SDK", "--observed-in", "a task")
        branch.edit("Ask before", "Never ask before")
        branch.commit(message=BY_CLAUDE)
        code = self.answer(
            branch.terminal("review"),
            ("[-Ask-]{+Never ask+} before", "r"),
            ("COLOUR = 'blue'", "a"),
            ("2 facts with new dates only", "a"),
            ("open proposal", "p"),
            ("Why is this a rule?", "it broke once\n"),
        )
        assert code == 0
        assert branch.review() == [*["approved added"] * 2, *["approved reconfirmed"] * 2]
        assert "- Pin the SDK · why: it broke once" in branch.git("show", "HEAD:MEMORY.md")

    def test_quitting_keeps_the_decisions_made(self, branch):
        add(branch, SKY, GRASS)
        child = branch.terminal("review", columns=40, CLAUDECODE="1")
        assert self.answer(child, ("1/2", "a"), ("2/2", "q")) == 1
        assert branch.review() == ["pending added", "approved added"]

    def test_ctrl_c_keeps_them_too(self, branch):
        add(branch, SKY, GRASS)
        assert self.answer(branch.terminal("review"), ("1/2", "a"), ("2/2", "\x03")) == 130
        assert branch.review() == ["pending added", "approved added"]

    def test_an_edit_or_a_commit_made_while_the_prompt_is_open(self, branch):
        add(branch, SKY, GRASS)
        child = branch.terminal("review")
        child.expect_exact("[q]")
        branch.commit(
            {"MEMORY.md": branch.read().replace("blue · source: Dana", "blue · source: Kim")}
        )
        child.send("r")
        assert self.answer(child, ("2/2", "a")) == 1 and "edited meanwhile" in child.before
        assert branch.review() == ["pending added", "approved added"]

    def test_an_agent_gets_the_report(self, branch):
        add(branch, SKY)
        child = branch.terminal("review", GEMINI_CLI="1")
        assert self.answer(child) == 1 and "A person decides" in child.before

    def test_mid_merge_it_refuses_before_asking(self, branch):
        branch.commit({"a.py": ""})
        branch.git("switch", "-c", "other", "main")
        branch.git("merge", "--no-commit", "--no-ff", "work")
        add(branch, SKY)
        child = branch.terminal("review")
        assert self.answer(child) == 2 and "A merge is in progress" in child.before


@pytest.mark.parametrize(
    "text", ["My card ends in 4412", "Customer jane.doe@gmail.com got a refund"]
)
def test_rejecting_personal_data_keeps_it_out_of_history(branch, text):
    add(branch, fact(text))
    assert branch.run("review", "--reject", text).code == 0
    history = branch.git("log", "--patch", "--format=%B")
    assert "reject: added" in history and text not in history
