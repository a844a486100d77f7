import pytest

from memfile.errors import MemfileError
from memfile.evaluation import tasks
from memfile.evaluation.tasks import Task

TASK = '[[task]]\nid = "a"\nslice = "s"\nprompt = "Go"\ncheck = "true"\n'


def test_init_writes_three_slices_and_never_overwrites(folder):
    assert folder.run("eval", "init", "--dry-run").code == 0
    assert not any(folder.path.iterdir())
    assert folder.run("eval", "init").code == 0
    slices = [task.slice for task in tasks.load(folder.path / "tasks.toml")]
    assert slices == ["discovery", "unrelated", "changed fact"]
    folder.write("tasks.toml", "mine")
    assert folder.run("eval", "init").code == 1
    assert folder.read("tasks.toml") == "mine"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_other_spellings_are_read(folder, encoding):
    text = '[[Tasks]]\r\nID = 7\r\nslice = " s "\r\nprompt = "Go"\r\ncheck = "a"\r\nset-up = "b"'
    assert tasks.load(folder.write("t", text.encode(encoding))) == [Task("7", "s", "Go", "a", "b")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no tasks"),
        ("[[task", "not valid TOML"),
        ("runs = 3\n" + TASK, "unknown key `runs`"),
        (TASK.replace("[[task]]", "[task]"), r"\[\[task\]\]"),
        (TASK + 'chek = "x"', "unknown key `chek`"),
        (TASK + 'Check = "x"', "`check` twice"),
        (TASK.replace('"true"', '" "'), "Task 1 .* has no `check`"),
        (TASK.replace('"true"', "true"), "text in quotes for `check`"),
        (TASK * 2, "the id `a`"),
    ],
)
def test_a_fault_is_named(folder, text, cause):
    with pytest.raises(MemfileError, match=cause):
        tasks.load(folder.write("t", text))
