"""`review --personal`"""

import json
from pathlib import Path

import pexpect
import pytest
from personal.own_memory import FILES, INDEX, INVOICES, OwnMemory, history_text

from support import fact, fake_token, memory


@pytest.fixture
def own(folder):
    return OwnMemory(folder)


@pytest.mark.parametrize("place", ["folder", "repo"])
def test_everything_is_new_once_and_nothing_is_left_in_either_folder(request, place):
    project = request.getfixturevalue(place)
    own = OwnMemory(project)
    assert {change["kind"] for change in own.changes()} == {"added"}
    assert "Invoices go out on Mondays." in own.review().out
    assert own.review().code == 1

    assert own.review("--approve-all").code == 0
    assert own.changes() == []
    assert own.files() == FILES
    assert {path.name for path in project.path.iterdir()} <= {".git"}


def test_what_was_added_rewritten_or_lost_is_shown_in_every_format(own):
    own.approve()
    own.edit("warehouse.md", "six", "seven")
    own.edit("warehouse.md", "- Vans load at dock four.\n", "")
    own.write("style.md", "Dana likes short commits.\n")
    (own.path / "invoices.md").unlink()
    assert own.pending() == [
        f"invoices.md: {INVOICES.strip()} -> None",
        "style.md: None -> Dana likes short commits.",
        "warehouse.md: It closes at six. -> It closes at seven.",
        "warehouse.md: Vans load at dock four. -> None",
    ]
    for output in ("text", "markdown", "github"):
        shown = own.review("--format", output).out
        assert all(word in shown for word in ("Mondays", "short commits", "seven", "dock four"))
        assert "not committed" not in shown
    assert "`memfile review --personal`" in own.review().out
    own.approve()
    assert own.changes() == []


def test_a_loss_before_the_first_review_is_shown_beside_what_is_unread(own):
    own.hook("SessionStart")
    own.lose_invoices()
    pending = "\n".join(own.pending())
    assert "Mondays. -> None" in pending and "None -> It closes at six." in pending


def test_one_approval_leaves_the_others_pending(own):
    before = own.pending()
    own.review("--approve", "closes at six")
    assert own.pending() == [change for change in before if "six" not in change]

    own.approve()
    own.edit("warehouse.md", "six.\n", "seven.\n- It has a canteen.\n")
    own.review("--approve", "canteen")
    assert own.pending() == ["warehouse.md: It closes at six. -> It closes at seven."]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_rejecting_everything_gives_the_folder_back(own, newline):
    files = {name: text.replace("\n", newline) for name, text in FILES.items()}
    for name, text in files.items():
        own.write(name, text)
    own.approve()
    own.edit("warehouse.md", "six", "seven")
    own.write("style.md", "Dana likes short commits.\n")
    own.write("invoices.md", "")
    assert own.review(*(f"--reject={change['id']}" for change in own.changes())).code == 0
    assert own.files() == files

    own.restore("style.md")
    assert own.read("style.md") == "Dana likes short commits.\n"


def test_a_topics_line_in_the_index_is_rejected_with_it(own):
    own.approve()
    own.lose_invoices()
    own.review("--approve-all")
    assert own.review("--reject", "Mondays").code == 0
    own.write("style.md", "Dana likes short commits.\n")
    own.write("MEMORY.md", INDEX + "- [Style](style.md)\n")
    assert own.review("--reject", "short commits").code == 0
    assert own.files() == FILES


def test_a_line_from_before_the_history_can_be_rejected(own):
    own.review("--reject", "dock four")
    assert own.read("warehouse.md") == "# Warehouse\n\n- It closes at six.\n"


def test_a_dry_run_decides_nothing(own):
    before = own.pending()
    assert "Would reject" in own.review("--approve-all", "--reject", "six", "--dry-run").err
    assert own.pending() == before and own.files() == FILES


@pytest.mark.parametrize("order", [["--approve-all"], ["--reject", "six"], ["--approve", "six"]])
def test_an_agent_cannot_decide(own, order):
    before = own.pending()
    result = own.review(*order, GEMINI_CLI="1")
    assert result.code == 1 and "Only a person" in result.err
    assert own.pending() == before and own.files() == FILES


def test_lint_flags_a_change_and_approve_all_leaves_a_violation(repo):
    repo.commit({"src/dock.py": "", "src/cart.py": ""})
    repo.git("rm", "src/dock.py")
    repo.commit()
    own = OwnMemory(repo).approve()
    own.write("code.md", f"- Docks are in `src/dock.py`.\n- Deploy with {fake_token()}\n")
    found = {finding["rule"] for change in own.changes() for finding in change["findings"]}
    assert found == {"dead-reference", "secret"}
    own.review("--approve-all")
    assert [change["status"] for change in own.changes()] == ["violation"]


def test_a_terminal_session_skips_what_was_edited_meanwhile(own):
    own.approve()
    own.edit("warehouse.md", "six", "seven")
    own.write("style.md", "Dana likes short commits.\n")
    session = own.project.terminal("review", "--personal")
    session.expect("short commits")
    session.expect("reject")
    session.sendline("r")
    session.expect("seven")
    session.expect("reject")
    own.edit("warehouse.md", "seven", "eight")
    session.sendline("r")
    session.expect("edited meanwhile")
    session.expect(pexpect.EOF)
    assert own.pending() == ["warehouse.md: It closes at six. -> It closes at eight."]


def test_both_hosts_are_reviewed_together(own):
    gemini = OwnMemory(own.project, Path.home() / ".gemini/tmp/shop/memory")
    registry = {"projects": {str(own.project.path): "shop"}}
    (Path.home() / ".gemini/projects.json").write_text(json.dumps(registry))
    own.approve()
    own.edit("warehouse.md", "six", "seven")
    gemini.edit("warehouse.md", "six", "eight")
    gemini.write("MEMORY.md", INDEX + "- Dana likes short commits\n")
    costs = own.review("--format", "json").json["hosts"]
    assert {cost["host"]: cost["added"] > 0 for cost in costs} == {"claude": False, "gemini": True}
    own.review("--approve", "seven", "--reject", "eight", "--reject", "short commits")
    assert own.changes() == [] and gemini.files() == FILES and "seven" in own.read("warehouse.md")


def test_a_topic_in_the_memory_format_is_reviewed_too(own):
    own.write("facts.md", memory(fact("The refund window is 90 days")))
    own.approve()
    own.edit("facts.md", "90 days", "30 days")
    own.review("--reject", "refund")
    assert own.changes() == [] and "90 days" in own.read("facts.md")


def test_an_unreadable_topic_is_no_all_clear_and_no_loss(own):
    own.approve()
    own.write("invoices.md", b"\xff\xff\xff")
    result = own.review()
    assert result.code == 2 and "invoices.md is not valid UTF-8" in result.err
    own.write("invoices.md", INVOICES)
    assert own.changes() == [] and own.restore("--format", "json").json["removed"] == []


def test_with_no_such_memory_it_says_so(folder):
    for command in ("review", "restore"):
        result = folder.run(command, "--personal")
        assert result.code == 2 and "no host keeps a memory" in result.err


KEY_BODY = "MIIEowIBAAKCAQEA" + fake_token(2)[4:] + "q7Zr1Lw9Kd3V"
KEY = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{KEY_BODY}\n-----END RSA " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("text", "secret"), [(f"Deploy with {fake_token()}", fake_token()), (KEY, KEY_BODY)]
)
@pytest.mark.parametrize("ending", ["--approve", "--reject", "lost"])
def test_a_secret_is_never_copied(own, text, secret, ending):
    own.write("deploy.md", f"Releases go out at noon.\n\n{text}\n")
    shown = own.review()
    if ending == "lost":
        (own.path / "deploy.md").unlink()
        own.restore("deploy.md")
    else:
        own.review(ending, own.changes()[0]["id"])
        assert "violation" not in own.review().out
    assert secret not in history_text() + shown.out + shown.err
    assert (secret in own.read("deploy.md")) == (ending == "--approve")
    assert "noon" in own.read("deploy.md")


def test_one_secret_for_another_is_a_change(own):
    own.write("deploy.md", f"Deploy with {fake_token(1)}\n")
    own.approve()
    own.write("deploy.md", f"Deploy with {fake_token(2)}\n")
    assert [change["kind"] for change in own.changes()] == ["replaced"]


def test_rejecting_a_secret_purges_the_lines_that_did_not_show_it_for_one(own):
    password = "Zq8" + fake_token()[4:14]
    own.write("db.md", f"- Dana said {password}\n")
    own.approve()
    assert password in history_text()
    own.write("db.md", "- Postgres runs on port 5433\n")
    own.write("deploy.md", f"- The database password is {password}\n")
    own.review("--reject", "database password")
    assert password not in history_text()


def test_paths_are_shown_from_the_home_folder(own):
    assert " ~/.claude/projects/" in own.review().out
    own.approve().lose_invoices()
    assert " ~/.claude/projects/" in own.restore().out
    assert "Restored all of ~/.claude/projects/" in own.restore("invoices").out


def test_rejecting_a_linked_topic_leaves_the_file_that_it_leads_to(own):
    own.approve()
    notes = Path.home() / "notes.md"
    notes.write_text("- My own notes\n")
    (own.path / "notes.md").symlink_to(notes)
    assert own.review("--reject", "My own notes").code == 0
    assert notes.read_text("utf-8") == "- My own notes\n"
    assert own.files() == FILES
