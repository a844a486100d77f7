"""The same files through the working tree, the index and a commit."""

import random

import pytest

from abilities import needs_any_name, require
from memfile.git import log, trees
from memfile.git.blobs import Hasher, blob_id
from memfile.git.repo import Repo as GitRepo
from memfile.git.trees import GitTree, WorkingTree
from support import BY_CLAUDE, Repo, fact, fake_token, memory

LOCAL = ("-c", "protocol.file.allow=always")
ODD_NAMES = ["a\nb", "a\r", "a\tb", "a\x01b", ":(x)", "-n", 'a"b\\', "[a]*", "é ", "caf\udce9"]


def all_trees(repo):
    git = GitRepo.discover(repo.path)
    return [WorkingTree(git.root, git), GitTree(git), GitTree(git, git.head)]


@pytest.fixture
def shop(repo, tmp_path):
    """A repository with the submodule `team`, which has the submodule `deep`."""
    deep, team = Repo.create(tmp_path / "deep"), Repo.create(tmp_path / "team")
    deep.commit({"style.md": "Tabs"})
    team.git(*LOCAL, "submodule", "add", deep.path, "deep")
    (team.path / "alias.md").symlink_to("rules.md")
    team.commit({"rules.md": "Never"})
    repo.git(*LOCAL, "submodule", "add", team.path, "team")
    repo.git(*LOCAL, "submodule", "update", "--init", "--recursive")
    repo.commit()
    return repo


def test_every_tree_reads_through_submodules(shop):
    for tree in all_trees(shop):
        assert tree.read("team/rules.md") == tree.read("team/alias.md") == b"Never"
        assert tree.read("team/deep/style.md") == b"Tabs"
        assert tree.has("team/rules.md") and not tree.has("team/other.md")
        assert tree.submodule_of("team/other.md") == "team"
        assert not tree.missing_submodule("team/other.md")
        assert not tree.missing_submodule("team/deep/other.md")


def test_each_tree_has_the_submodule_commit_that_it_records(shop):
    team = Repo(shop.path / "team")
    team.commit({"rules.md": "Sometimes"})
    shop.git("add", "team")
    team.write("rules.md", "Always")
    working, staged, head = all_trees(shop)
    versions = [tree.read("team/rules.md") for tree in (working, staged, head)]
    assert versions == [b"Always", b"Sometimes", b"Never"]
    assert head.entry("team/rules.md") == ("100644", blob_id(b"Never"))
    assert head.repo.file("HEAD", "team/rules.md") == b"Never"
    assert head.repo.file("HEAD", "team/deep/style.md") == b"Tabs"


def test_a_submodule_is_read_from_a_git_hook(shop, monkeypatch):
    monkeypatch.chdir(shop.path)
    monkeypatch.setenv("GIT_DIR", ".git")
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    assert [tree.read("team/rules.md") for tree in all_trees(shop)] == [b"Never"] * 3


def test_a_submodule_that_is_not_checked_out_is_not_a_missing_file(shop, tmp_path):
    clone = shop.clone(tmp_path / "clone")
    for tree in all_trees(clone):
        assert tree.read("team/rules.md") is None
        assert "git submodule update" in tree.missing_submodule("team/rules.md")
    clone.git(*LOCAL, "submodule", "update", "--init")
    for tree in all_trees(clone):
        assert not tree.missing_submodule("team/rules.md")
        assert tree.missing_submodule("team/deep/style.md")


def test_a_submodule_that_lacks_the_commit_is_not_a_missing_file(shop):
    shop.git("update-index", "--cacheinfo", f"160000,{'1' * 40},team")
    staged = all_trees(shop)[1]
    assert staged.read("team/rules.md") is None
    assert "lacks a commit" in staged.missing_submodule("team/rules.md")


def test_a_removed_submodule_is_still_read_in_an_older_commit(shop):
    shop.git("rm", "-q", "team")
    working, staged, head = all_trees(shop)
    assert head.read("team/rules.md") == b"Never"
    for tree in (working, staged):
        assert not (tree.has("team/rules.md") or tree.missing_submodule("team/rules.md"))


def test_every_tree_follows_a_link_to_a_folder(repo):
    (repo.path / "rules").symlink_to("docs")
    (repo.path / "out").symlink_to("..")
    repo.commit({"docs/a.md": "Never"})
    for tree in all_trees(repo):
        assert (tree.follow("rules/a.md"), tree.read("rules/a.md")) == ("docs/a.md", b"Never")
        assert tree.follow("out/a.md") is None


@pytest.mark.parametrize("way", ["--skip-worktree", "--assume-unchanged", "sparse", "sparse-index"])
def test_a_file_that_git_keeps_off_the_disk_is_not_deleted(repo, way):
    refund = fact("The refund window is 90 days", "lib/billing.py:1")
    files = {"lib/billing.py": "DAYS = 90\n", "lib/AGENTS.md": "- Use pnpm\n"}
    repo.commit({"MEMORY.md": memory(refund), ".memfile.toml": "instructions = true\n", **files})
    repo.git("switch", "-c", "work")
    if way.startswith("--"):
        repo.git("update-index", way, *files)
        for name in files:
            (repo.path / name).unlink()
    else:
        repo.git("sparse-checkout", "set", "--cone", *["--sparse-index"] * (way != "sparse"))
    assert not (repo.path / "lib/billing.py").exists()
    assert repo.run("lint", "--strict").code == 0
    assert repo.review() == []


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_an_edit_that_git_overlooks_is_still_checked(repo, flag):
    repo.commit({"MEMORY.md": memory()})
    repo.git("switch", "-c", "work")
    repo.git("update-index", flag, "MEMORY.md")
    repo.write("MEMORY.md", memory(fact(f"The key is {fake_token()}")))
    assert "secret" in repo.run("lint").out
    assert repo.review() == ["violation added"]


@pytest.mark.parametrize("name", ODD_NAMES, ids=ascii)
def test_git_is_asked_about_any_name(tmp_path, name):
    if not name.isascii() and not name.isprintable():
        require(needs_any_name)
    repo = Repo.create(tmp_path / name)
    old, new = f"{name}/old{name}", f"{name}/{name}"
    first = repo.commit({old: "One\nTwo\n", "ab/other": ""})
    repo.git("mv", "--", old, new, GIT_LITERAL_PATHSPECS="1")
    assert GitRepo.discover(repo.path).staged_renames == {new: old}
    second = repo.commit()
    git = GitRepo.discover(repo.path)
    assert git.root == repo.path
    assert [tree.read(new) for tree in all_trees(repo)] == [b"One\nTwo\n"] * 3
    assert (git.file(first, old), git.file(first, new)) == (b"One\nTwo\n", None)
    assert [(one.commit, one.path) for one in git.versions(new)] == [(second, new), (first, old)]
    assert (git.renames(second), git.deleted) == ({old: new}, {old: second})
    assert log.touched(git, ["HEAD"], [], [name]) == {first: {old}, second: {old, new}}
    assert not git.is_ignored(new)
    repo.write(new, "Three")
    assert Hasher(git).id(new, b"Three") == blob_id(b"Three")


@pytest.mark.parametrize("name", ODD_NAMES[:-1], ids=ascii)
def test_commands_work_in_and_below_a_folder_of_any_name(tmp_path, name):
    repo = Repo.create(tmp_path / name)
    file, sky = f"{name}/MEMORY.md", fact("The sky is blue")
    repo.commit({file: memory(sky)})
    repo.git("switch", "-c", "work")
    repo.commit({file: memory(sky, fact("Backups run at noon"))}, BY_CLAUDE)
    assert repo.review() == ["pending added"]
    assert repo.run("review", "--reject", "Backups").code == 0
    assert (repo.read(file), repo.git("status", "--porcelain")) == (memory(sky), "")
    assert "Backups" in repo.run("history", "--file", f"./{file}").out
    repo.write(file, memory(sky, fact(f"The key is {fake_token()}")))
    repo.git("add", "-A")
    for options in ([], ["--staged"]):
        result = repo.run("lint", *options)
        assert result.code == 1 and "secret" in result.out


def test_an_old_name_that_is_used_again_is_another_file(repo):
    first = repo.commit({"MEMORY.md": memory(fact("The sky is blue"))})
    repo.git("mv", "MEMORY.md", "OLD.md")
    second = repo.commit()
    repo.commit({"MEMORY.md": "Other"})
    versions = GitRepo.discover(repo.path).versions("OLD.md")
    assert [one[::2] for one in versions] == [(second, "OLD.md"), (first, "MEMORY.md")]


def test_paths_with_finds_what_a_plain_search_does(repo):
    chance = random.Random(1)
    for _ in range(60):
        folders = chance.choices(["a", "ab", "b"], k=chance.randrange(3))
        repo.write("/".join([*folders, chance.choice(["a.md", "b.md", "b.mdc"])]), "")
    tree = all_trees(repo)[0]
    for fragment in [
        "",
        "\0",
        ".md\0",
        "/a/",
        "b",
        "\0/a.md\0",
        "\0/a",
        *map(trees.under, ["", "a"]),
    ]:
        wanted = [path for path in tree.paths if fragment in f"\0/{path}\0"]
        assert wanted and tree.paths_with(fragment) == wanted


def test_a_name_that_no_file_can_have_is_an_absent_file(repo):
    assert [tree.read("x" * 5000) for tree in all_trees(repo)] == [None] * 3


def test_the_log_gives_what_a_merge_itself_changed(repo):
    repo.commit({"a": "base"})
    repo.git("switch", "-c", "side")
    repo.commit({"b": "side"})
    repo.git("switch", "main")
    repo.commit({"c": "main"})
    repo.git("merge", "--no-commit", "side")
    repo.commit({"a": "merged"})
    merge, *others = log.commits(GitRepo.discover(repo.path), *log.RAW, "-c", "HEAD")
    assert merge.changes == [("M", "a", "100644", blob_id(b"merged"), "a", blob_id(b"base"))]
    assert sorted(one.changes[0].path for one in others) == ["a", "b", "c"]
