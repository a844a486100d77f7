"""memfile makes no new copy of a secret or of private text, and knows what was rejected."""

import json

import pytest

from memfile.edit.transaction import all_or_nothing
from memfile.errors import MemfileError
from memfile.project import Project
from memfile.system import disk
from support import BY_CLAUDE, RULE, Repo, fact, fake_token, memory

REFUND = fact("The refund window is 90 days")
PRIVATE = "Morgan is leaving the firm in March"
TOKEN = fake_token()
SECRET = fact(f"The deploy token is {TOKEN}")
COPIES = ".memfile/local/removed.jsonl"


@pytest.fixture
def shop(tmp_path):
    repo = Repo.create(tmp_path / "shop")
    repo.commit({"MEMORY.md": memory(REFUND), "AGENTS.md": "# Shop\n\n- Run the tests first\n"})
    approve_everything(repo)
    return repo


def changes(repo):
    found = repo.run("review", "--format", "json").json["changes"]
    return [change for change in found if change["status"] in ("pending", "violation")]


def approve_everything(repo):
    repo.run("review", *(f"--approve={change['id']}" for change in changes(repo)))


def everything_stored(repo):
    """Every git object, and every other file."""
    objects = repo.process("sh", "-c", "git cat-file --batch-all-objects --batch | tr -cd ' -~'")
    files = [path.read_bytes() for path in repo.path.rglob("*") if path.is_file()]
    return objects.out + b"".join(files).decode(errors="replace")


def in_git(repo):
    return repo.git("log", "--all", "-p")


@pytest.mark.parametrize("verdict", ["--approve", "--reject"])
def test_a_commit_message_has_no_stored_text_and_no_path(shop, verdict):
    text = "Docs commits carry [skip ci], which closes #1 for @octocat"
    shop.commit({"MEMORY.md": memory(REFUND, fact(text))}, BY_CLAUDE)
    shop.commit({"[skip ci]/AGENTS.md": "- Build with make\n"}, BY_CLAUDE)
    shop.run("review", *(f"{verdict}={change['id']}" for change in changes(shop)))
    message = shop.git("log", "-1", "--format=%B")
    assert message.startswith(f"Review memory: {verdict[2:]} ")
    assert not any(word in message for word in ("skip", "#1", "@", "Docs", "make"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("MEMORY.md", memory(REFUND, fact(PRIVATE))),
        ("MEMORY.md", memory(REFUND, rules=[RULE, RULE.replace("Ask before", PRIVATE)])),
        ("MEMORY.md", memory(REFUND) + f"\n{PRIVATE}\n"),
        ("AGENTS.md", f"# Shop\n\n- Run the tests first\n- {PRIVATE}\n"),
        ("api/AGENTS.md", f"- {PRIVATE}\n"),
    ],
)
def test_rejected_text_stays_out_of_git(shop, name, text):
    shop.write(name, text)
    rejected = shop.run("review", *(f"--reject={change['id']}" for change in changes(shop)))
    assert rejected.code == 0
    (shop.path / COPIES).unlink()
    assert "Morgan" not in everything_stored(shop)


def test_a_decision_commits_nothing_that_was_not_approved(shop):
    rule = RULE.replace("Ask before running a migration", "Never tell Morgan of the sale")
    text = memory(REFUND, fact(PRIVATE), fact("The queue is Redis"), rules=[RULE, rule])
    shop.write("MEMORY.md", text + "\nMorgan resigns soon.\n")
    shop.run("review", "--approve", "Redis", "--demote", "Never tell")
    assert "Redis" in in_git(shop) and "Morgan" not in in_git(shop)
    assert "Never tell Morgan" in shop.read().partition("## PROPOSED")[2]


def test_approving_one_fact_of_a_new_file_commits_no_other_text_of_it(repo):
    repo.commit({"README.md": "Shop\n"})
    text = memory(REFUND, "### Morgan", fact(PRIVATE)) + "\nMorgan resigns soon.\n"
    repo.write("MEMORY.md", text)
    repo.run("review", "--approve", "refund")
    assert "refund" in in_git(repo) and "Morgan" not in in_git(repo)
    approve_everything(repo)
    assert not repo.git("status", "--short")


def test_approving_the_facts_of_a_file_that_init_wrote_commits_all_of_it(repo):
    repo.run("init")
    repo.add("The sky is blue")
    repo.add("The queue is Redis", "--topic=ops")
    assert repo.run("review", "--approve-all").code == 0
    assert ".md" not in repo.git("status", "--short", "--untracked-files=all")


def test_approving_does_not_commit_a_secret(shop):
    shop.write("MEMORY.md", memory(REFUND, SECRET))
    result = shop.run("review", "--approve", "deploy token")
    assert result.code == 2 and "secret" in result.err
    shop.write("MEMORY.md", memory(REFUND))
    assert TOKEN not in everything_stored(shop)


@pytest.mark.parametrize(
    "command",
    [
        ("review", "--reject", "deploy token"),
        ("forget", "deploy token"),
        (
            "add",
            "The vault has the deploy token",
            "--source=Dana",
            "--replace=deploy token",
            "--force",
        ),
        ("expire",),
    ],
)
def test_a_removed_secret_is_not_kept_and_the_user_is_told(shop, command):
    overdue = SECRET.replace("2026-11-01", "2026-01-01").replace("2027-01-30", "2026-02-01")
    shop.write("MEMORY.md", memory(REFUND, overdue))
    result = shop.process("memfile", *command)
    assert "no copy of it is kept" in result.err
    assert "brings it back" not in result.out
    assert TOKEN not in everything_stored(shop) + result.out + result.err


def test_a_rejected_file_is_kept_without_its_secret_lines(shop):
    body = [fake_token(seed)[4:] + fake_token(seed + 9)[4:20] for seed in (2, 3)]
    key = "\n".join(
        ["-----BEGIN RSA PRIVATE " + "KEY-----", *body, "-----END RSA PRIVATE KEY-----"]
    )
    shop.write("api/AGENTS.md", f"- Build with make\n- The token is {TOKEN}\n\n```\n{key}\n```\n")
    shop.run("review", *(f"--reject={change['id']}" for change in changes(shop)))
    assert not any(secret in everything_stored(shop) for secret in (TOKEN, *body))
    assert shop.run("restore", "api/AGENTS.md").code == 0
    assert shop.read("api/AGENTS.md").startswith("- Build with make\n")


def test_a_secret_that_is_wrapped_over_two_lines_is_not_kept(shop):
    password, card = "Zq7x" + TOKEN[4:12], ("4539 1488", "0343 6467")
    shop.write("api/AGENTS.md", f"The password is\n{password}\n\nPay with {card[0]}\n{card[1]}\n")
    shop.run("review", *(f"--reject={change['id']}" for change in changes(shop)))
    assert not any(secret in everything_stored(shop) for secret in (password, *card))


def keep_as_release_0_2_0_did(repo, path, section, line):
    text = line.removeprefix("- ").partition(" · ")[0]
    record = {"version": 1, "path": path, "section": section, "text": text, "lines": [line]}
    record |= {"reason": "rejected", "day": "2026-12-01", "successor": "", "group": []}
    (repo.path / COPIES).parent.mkdir(parents=True, exist_ok=True)
    with (repo.path / COPIES).open("a") as file:
        file.write(json.dumps(record) + "\n")


@pytest.mark.parametrize(
    "command", [("forget", "refund"), ("forget", "deploy token", "--purge"), ("restore",)]
)
def test_secrets_that_an_earlier_release_kept_go_and_other_lines_stay(shop, command):
    keep_as_release_0_2_0_did(shop, "MEMORY.md", "FACTS", SECRET)
    keep_as_release_0_2_0_did(shop, "AGENTS.md", "", f"- Log in with {fake_token(2)}")
    keep_as_release_0_2_0_did(shop, "MEMORY.md", "FACTS", fact("The queue is Redis"))
    assert shop.run(*command).code == 0
    assert "ghp_" not in shop.read(COPIES)
    assert shop.run("restore", "Redis").code == 0 and "Redis" in shop.read()


def test_a_rejected_instruction_can_be_purged_where_there_is_no_memory_file(shop):
    shop.git("rm", "-q", "MEMORY.md")
    shop.commit()
    keep_as_release_0_2_0_did(shop, "AGENTS.md", "", f"- {PRIVATE}")
    assert shop.run("forget", "Morgan", "--purge").code == 0
    assert "Morgan" not in everything_stored(shop)


def test_a_purge_names_every_commit_with_the_text(shop):
    wrapped = PRIVATE.replace("the firm", "the\n> firm")
    holding = [
        shop.commit({"docs/people.md": PRIVATE.replace("the ", "the\n") + ".\n"}),
        shop.commit({"MEMORY.md": memory(REFUND, fact(PRIVATE))}),
        *(shop.commit(message=f"Expire {n}\n\nRemoved.\n> - {wrapped} · x") for n in range(5)),
    ]
    shop.git("switch", "-qc", "side")
    holding.append(shop.commit(message=PRIVATE.upper()))
    shop.git("switch", "-q", "main")
    shop.commit({"docs/people.md": "Morgan is here.\n"})
    listed = shop.run("forget", "Morgan", "--purge", "--dry-run", "--format=json").json["commits"]
    assert sorted(listed) == sorted(holding)
    told = shop.run("forget", "Morgan", "--purge").out
    assert all(commit[:7] in told for commit in holding)


@pytest.mark.parametrize("in_a_repository", [True, False])
def test_edits_without_a_commit_are_undone_together(shop, folder, in_a_repository):
    place = shop if in_a_repository else folder
    path = place.write("notes.md", "before")
    with pytest.raises(MemfileError), all_or_nothing(Project.find(place.path), "`test`"):
        disk.swap(path, b"before", b"after")
        disk.swap(place.path / "new.md", None, b"new")
        raise MemfileError("It failed.")
    assert path.read_text("utf-8") == "before" and not (place.path / "new.md").exists()


MYSQL = "The staging database is MySQL"
AGENT = {"AI_AGENT": "1"}


def reject_uncommitted(repo):
    repo.add(MYSQL, **AGENT)
    repo.run("review", "--reject", "MySQL")


def reject_committed(repo):
    repo.commit({"MEMORY.md": memory(REFUND, fact(MYSQL))}, BY_CLAUDE)
    repo.run("review", "--reject", "MySQL")


def approved(repo, line=None):
    repo.commit({"MEMORY.md": memory(REFUND, line or fact(MYSQL))}, BY_CLAUDE)
    approve_everything(repo)


def forget_and_commit(repo):
    approved(repo)
    repo.run("forget", "MySQL")
    repo.commit()
    approve_everything(repo)


def forget_and_approve(repo):
    approved(repo)
    repo.run("forget", "MySQL")
    approve_everything(repo)


def reject_as_release_0_2_0_did(repo):
    repo.commit(message=f"Review memory: reject 1\n\nRejected.\n> added: {MYSQL}")


WAYS = [
    reject_uncommitted,
    reject_committed,
    forget_and_commit,
    forget_and_approve,
    reject_as_release_0_2_0_did,
]


def flagged(repo):
    return "rejected-before" in json.dumps(changes(repo))


@pytest.mark.parametrize("turn_down", WAYS)
@pytest.mark.parametrize("is_another_clone", [False, True])
def test_an_agent_is_refused_and_a_person_is_not(shop, tmp_path, turn_down, is_another_clone):
    turn_down(shop)
    repo = shop.clone(tmp_path / "clone") if is_another_clone else shop
    for text in (MYSQL, "Staging uses a MySQL DB."):
        answer = repo.add(text, "--force", **AGENT)
        assert (answer["outcome"], answer["rule"]) == ("refused", "rejected-before")
    repo.write("MEMORY.md", memory(REFUND, fact(MYSQL)))
    assert flagged(repo)
    repo.write("MEMORY.md", memory(REFUND))
    assert repo.add(MYSQL)["outcome"] == "added"
    assert repo.add(MYSQL, **AGENT)["outcome"] == "refreshed"
    assert repo.run("lint", "--strict").code == 0
    assert repo.run("archive", "MySQL", "--topic=db", **AGENT).code == 0


@pytest.mark.parametrize(
    "command",
    [
        ("propose", MYSQL, "--observed-in=deploy", "--force"),
        ("restore", "MySQL"),
        ("add", MYSQL, "--source=Dana", "--topic=db"),
        ("add", "Note that the staging database is actually MySQL", "--source=Dana", "--force"),
        ("add", "Staging uses MySQL", "--source=Dana"),
        ("add", "The staging database server is currently MySQL", "--source=Dana"),
    ],
)
def test_every_way_in_refuses_and_says_why(shop, command):
    reject_uncommitted(shop)
    result = shop.run(*command, **AGENT)
    assert result.code == 1 and "rejected by a person on 20" in result.out
    assert "MySQL" not in shop.git("diff") + shop.git("status", "--short")


@pytest.mark.parametrize(
    "text",
    [
        "The staging database is Postgres",
        "The production database is MySQL",
        "The staging database is Postgres, a copy of MySQL",
        "The staging database is not MySQL",
    ],
)
def test_another_claim_is_taken(shop, text):
    reject_uncommitted(shop)
    assert shop.add(text, **AGENT)["outcome"] == "added"


@pytest.mark.parametrize("name", ["MEMORY.md", "AGENTS.md"])
def test_an_agents_direct_edit_is_stopped_and_is_a_violation(shop, name):
    reject_uncommitted(shop)
    lines = {"MEMORY.md": memory(REFUND, fact(MYSQL)), "AGENTS.md": f"# Shop\n\n- {MYSQL}\n"}
    shop.write(name, lines[name])
    shop.git("add", "-A")
    assert "rejected-before" in shop.run("lint", "--staged", **AGENT).out
    assert shop.run("lint", "--staged").code == 0
    shop.run("review", "--approve-all")
    assert flagged(shop)
    shop.commit(message=BY_CLAUDE)
    assert "violation" in [change["status"] for change in changes(shop)]


def expire(repo):
    approved(repo, fact(MYSQL, confirmed="2026-01-01", review_by="2026-02-01"))
    repo.run("expire")
    repo.commit()


def agent_deletes(repo):
    approved(repo)
    repo.commit({"MEMORY.md": memory(REFUND)}, BY_CLAUDE)
    approve_everything(repo)


def agent_forgets_and_a_person_approves(repo):
    approved(repo)
    repo.run("forget", "MySQL", **AGENT)
    approve_everything(repo)


@pytest.mark.parametrize("leave", [expire, agent_deletes, agent_forgets_and_a_person_approves])
def test_expiry_and_an_agents_deletion_are_no_rejections(shop, tmp_path, leave):
    leave(shop)
    for repo in (shop.clone(tmp_path / "clone"), shop):
        assert repo.add(MYSQL, **AGENT)["outcome"] == "added"


def test_an_agents_forgetting_stays_its_own_when_a_person_commits_it(shop):
    approved(shop)
    shop.run("forget", "MySQL", **AGENT)
    shop.commit()
    assert shop.add(MYSQL, **AGENT)["outcome"] == "added"


def test_a_fact_that_a_person_took_back_may_expire_like_any_other(shop):
    reject_uncommitted(shop)
    shop.add(MYSQL)
    shop.run("expire", MEMFILE_TODAY="2028-01-01")
    assert shop.add(MYSQL, MEMFILE_TODAY="2028-01-01", **AGENT)["outcome"] == "added"


def test_a_purged_fact_is_known_again_without_its_text(shop):
    shop.add(MYSQL)
    shop.run("forget", "MySQL", "--purge")
    assert "mysql" not in everything_stored(shop).lower()
    assert shop.add(MYSQL, **AGENT)["rule"] == "rejected-before"


def test_one_owners_forgetting_does_not_bind_another(tmp_path):
    repo = Repo.create(tmp_path / "app")
    repo.commit({"MEMORY.md": memory(REFUND)})
    repo.add("Prefers dark mode", "--owner=ana")
    repo.run("forget", "dark mode", "--owner=ana")
    assert repo.add("Prefers dark mode", "--owner=ana", **AGENT)["outcome"] == "refused"
    assert repo.add("Prefers dark mode", "--owner=bo", **AGENT)["outcome"] == "added"


def test_the_hook_denies_a_rejected_line(shop):
    reject_uncommitted(shop)
    write = {"file_path": str(shop.path / "MEMORY.md"), "content": memory(REFUND, fact(MYSQL))}
    event = {"session_id": "s", "cwd": str(shop.path), "hook_event_name": "PreToolUse"}
    event |= {"tool_name": "Write", "tool_input": write}
    reply = shop.run("hook", "claude", stdin=json.dumps(event)).json["hookSpecificOutput"]
    assert reply["permissionDecision"] == "deny"
    assert "rejected by a person" in reply["permissionDecisionReason"]
