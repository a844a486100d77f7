from concurrent.futures import ThreadPoolExecutor

import pytest

import memfile


def test_the_public_names():
    published = "Answer Candidate Context Finding LintReport Match MemfileError Memory RefusedError"
    assert [getattr(memfile, name).__name__ for name in memfile.__all__] == published.split()


def test_the_gate_lint_and_context(tmp_path):
    memory = memfile.Memory.create(tmp_path / "app", maintainer="Dana")
    added = memory.add("diet: vegetarian", "user")
    assert (added.outcome, memory.add("My card ends in 4412", "user").ok) == ("added", False)
    assert memory.confirm(added.id).ok and memory.propose("Be brief", "a task").ok
    assert "diet: vegetarian (user)" in memory.context().text
    assert memory.lint().findings == []
    assert memory.forget("diet") == added.id
    with pytest.raises(memfile.MemfileError, match="No entry matches"):
        memory.forget("diet")


def test_owners_are_kept_apart_and_threads_lose_nothing(tmp_path):
    memfile.Memory.create(tmp_path, maintainer="Dana")
    ann, bob = (memfile.Memory(tmp_path, owner=name) for name in ("ann", "bob"))
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda n: ann.add(f"Locker l{n} has shelf {n}", "user"), range(12)))
    assert all(answer.outcome == "added" for answer in answers)
    assert (len(ann.search("locker", limit=50)), bob.search("locker")) == (12, [])
    assert "Locker" not in bob.context().text


def test_a_folder_for_each_user_inside_one_repository(repo):
    one, two = (memfile.Memory.create(repo.path / name) for name in ("u1", "u2"))
    one.add("diet: vegan", "user", topic="food")
    one.add("It is sunny in May", "a web page")
    assert (two.add("diet: keto", "user").outcome, two.search("diet")) == ("added", [])
    assert "sunny" not in two.context().text
    with pytest.raises(memfile.RefusedError):
        memfile.Memory(repo.path / "u1", owner="ann").propose("Offer Ann tea", "a chat")
