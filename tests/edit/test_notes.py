import pytest

from support import fake_token, memory

NOTES = ".memfile/notes/fix-checkout.md"


@pytest.fixture(autouse=True)
def started(shop):
    assert shop.run("notes", "start", "Fix checkout", "--goal", "Large carts work").code == 0


def test_a_task_from_start_to_finish(shop):
    for options in (
        ["Reproduce", "--section", "plan"],
        ["Mend", "--section", "plan"],
        ["Read the log", "--section", "next"],
        ["Write a test", "--section", "next"],
    ):
        assert shop.run("notes", "add", *options).code == 0
    assert shop.run("notes", "done", "1", "--evidence", "test_cart fails").code == 0
    shown = shop.run("notes", "show").out
    assert "- [x] Reproduce · evidence: test_cart fails\n- [ ] Mend" in shown
    assert "Write a test" in shown and "Read the log" not in shown
    assert "1 of 2 steps done" in shop.run("notes", "list").out
    assert (shop.run("lint", "--strict").code, shop.git("status", "--short")) == (0, "")


def test_several_tasks_need_a_choice(shop):
    shop.run("notes", "start", "../Upgrade SDK")
    assert "--task" in shop.run("notes", "add", "Hello").err
    assert shop.run("notes", "add", "Hello", "--task", "upgrade").code == 0
    assert "Hello" in shop.read(".memfile/notes/upgrade-sdk.md")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["It is down", "--section", "claim"], "needs a source"),
        (["line\n" * 40], "note the path"),
        ([f"The key is {fake_token()}"], "secret"),
    ],
)
def test_refusals(shop, options, said):
    before = shop.read(NOTES)
    result = shop.run("notes", "add", *options)
    assert (result.code, shop.read(NOTES)) == (1, before) and said in result.out


def test_close_keeps_through_the_gate_and_can_be_undone(shop):
    shop.run("notes", "add", "Carts hold at most 100 items")
    shop.run("notes", "add", "The refund window is 90 days", "--source", "https://example.com")
    before = shop.read(NOTES)
    assert shop.run("notes", "close", "--keep", "refund").code == 1
    assert (shop.read(NOTES), shop.read()) == (before, memory())
    result = shop.run("notes", "close", "--keep", "refund", "--source", "billing.py:3")
    assert "Carts hold" in result.out and "source: billing.py:3" in shop.read()
    assert not (shop.path / NOTES).exists()
    assert shop.run("restore", "checkout").code == 0
    assert shop.read(NOTES) == before


def test_close_asks_at_a_terminal(shop):
    shop.run("notes", "add", "Carts hold at most 100 items")
    child = shop.terminal("notes", "close")
    child.expect_exact("Keep it as a fact?")
    child.send("y")
    child.expect_exact("Source")
    child.sendline("")
    child.read()
    assert child.wait() == 0
    assert "100 items · source: decided in task Fix checkout" in shop.read()


def test_notes_at_the_end_of_the_memory_file_work_the_same(shop):
    shop.write("MEMORY.md", memory(tail="\n---\n# RUN NOTES: tidy · started: 2026-12-19\n"))
    assert shop.run("notes", "add", "Sweep", "-s", "plan", "--task", "tidy").code == 0
    assert shop.read().endswith("## Plan\n- [ ] Sweep\n")
    shop.run("notes", "close", "tidy")
    assert shop.read() == memory()


def test_tasks_with_like_names_stay_apart(shop):
    for task in ("C++ port", "C# port"):
        shop.run("notes", "start", task, "--goal", f"Finish the {task}")
    assert "Finish the C# port" in shop.run("notes", "show", "C# port").out


def test_a_refused_goal_starts_nothing(shop):
    assert shop.run("notes", "start", "other", "--goal", f"Use {fake_token()}").code == 1
    assert "other" not in shop.run("notes", "list").out


def test_one_note_can_be_forgotten(shop):
    assert shop.run("forget", "Large carts").code == 0
    assert "Large carts" not in shop.read(NOTES)
