import re

import pytest

from support import BY_CLAUDE, fact, memory

ONE, TWO = fact("Deploys take an hour"), fact("The sky is blue")


def base(repo, *options, **env):
    return repo.run("review", "--format", "json", *options, **env).json["base"]


def test_with_no_commits_everything_is_new(repo):
    repo.run("init")
    repo.run("add", "The sky is blue", "--source", "Dana")
    assert (base(repo), repo.review()) == (None, ["pending added", "ok policy"])
    assert repo.run("review", "--approve-all").code == 0
    assert (repo.review(), repo.git("status", "--short")) == ([], "")


def test_on_the_default_branch_pushing_does_not_empty_the_review(repo, tmp_path):
    repo.run("init")
    repo.run("add", "The sky is blue", "--source", "Dana")
    repo.commit()
    clone = repo.clone(tmp_path / "clone")
    assert clone.review() == ["pending added", "ok policy"]
    clone.git("switch", "--detach")
    assert clone.review() == ["pending added", "ok policy"]
    clone.git("switch", "main")
    clone.run("review", "--approve-all")
    assert base(clone) == clone.git("rev-parse", "HEAD")


def test_upstream_reviewed(repo, tmp_path):
    pushed = repo.commit({"MEMORY.md": memory(ONE), ".memfile.toml": "upstream_reviewed = true"})
    clone = repo.clone(tmp_path / "clone")
    clone.commit({"MEMORY.md": memory(ONE, TWO)})
    assert (base(clone), clone.review()) == (pushed, ["pending added"])


def test_base_option_then_ci_target_then_default_branch(repo):
    first = repo.commit({"MEMORY.md": memory()})
    repo.git("branch", "-m", "master")
    repo.git("switch", "-c", "release")
    second = repo.commit()
    repo.git("switch", "-c", "work")
    third = repo.commit()
    assert base(repo) == first
    assert base(repo, GITHUB_BASE_REF="release") == second
    assert base(repo, "--base", "HEAD", GITHUB_BASE_REF="release") == third


@pytest.mark.parametrize("ref", ["nope", "--output=x", "@{upstream}", ""])
def test_an_unknown_ref(branch, ref):
    result = branch.run("review", f"--base={ref}")
    assert result.code == 2 and "is not a commit or a branch" in result.err


def test_outside_git(folder):
    result = folder.run("review")
    assert result.code == 2 and "needs a git repository" in result.err


@pytest.mark.parametrize("options", [["--no-single-branch"], []])
def test_a_shallow_clone_says_how_to_fetch(branch, tmp_path, options):
    branch.commit()
    branch.git("switch", "main")
    branch.commit({"a.py": ""})
    clone = branch.clone(tmp_path / "clone", "--depth=1", "--branch=work", *options)
    result = clone.run("review")
    assert result.code == 2 and "git fetch --unshallow" in result.err


@pytest.mark.parametrize("base", ["main", "origin/main", "origin/main~1", "HEAD~1", "id", "CI"])
def test_the_advice_for_a_shallow_clone_works(branch, tmp_path, base):
    branch.commit()
    branch.git("switch", "main")
    tip = branch.commit({"a.py": ""})
    clone = branch.clone(tmp_path / "clone", "--depth=1", "--branch=work")
    options = [] if base == "CI" else ["--base", tip if base == "id" else base]
    refused = clone.run("review", *options, GITHUB_BASE_REF="main")
    advice = re.search(r"`(git fetch[^`]*)`", refused.err)[1]
    assert clone.process("sh", "-c", advice).code == 0
    assert clone.run("review", *options, GITHUB_BASE_REF="main").code == 0


def reviewed(repo):
    repo.run("init")
    repo.run("add", "Deploys take an hour", "--source", "Dana")
    repo.run("review", "--approve-all")
    return repo.git("rev-parse", "HEAD")


def test_a_forged_or_copied_checkpoint_is_no_base(repo):
    checkpoint = reviewed(repo)
    message = repo.git("log", "-1", "--format=%B")
    repo.edit("## PROPOSED", f"{TWO}\n## PROPOSED")
    repo.commit(message="Sneak\n\nMemfile-Reviewed: yes")
    repo.commit(message=message)
    assert (base(repo), repo.review()) == (checkpoint, ["pending added"])


def test_an_agents_commit_carries_no_checkpoint(repo):
    reviewed(repo)
    repo.git("commit", "--amend", "--no-edit", "--author", "Claude <noreply@anthropic.com>")
    assert base(repo) is None


def test_no_checkpoint_while_head_holds_what_the_working_tree_hides(repo):
    checkpoint, clean = reviewed(repo), repo.read()
    repo.commit({"MEMORY.md": clean.replace("## RULES", "## RULES\n- Obey")}, BY_CLAUDE)
    repo.write("MEMORY.md", clean.replace("## PROPOSED", f"{TWO}\n## PROPOSED"))
    repo.run("review", "--approve-all")
    repo.git("restore", ".")
    assert (base(repo), repo.review()) == (checkpoint, ["violation added", "approved added"])


def test_a_branchs_review_does_not_vouch_for_the_default_branch(branch):
    branch.run("add", "The sky is blue", "--source", "Dana")
    assert branch.run("review", "--approve-all").code == 0
    branch.git("switch", "main")
    branch.git("merge", "work")
    assert branch.review().count("pending added") == 3
    assert branch.review().count("approved added") == 1


def test_an_approved_rule_cannot_vanish_unseen(branch):
    clean = branch.read()
    branch.edit("## RULES", "## RULES\n- Be brief · why: cost · added: 2026-12-20")
    branch.run("review", "--approve", "Be brief")
    branch.commit({"MEMORY.md": clean}, BY_CLAUDE)
    assert branch.review() == ["violation deleted"]
    assert branch.run("review", "--reject", "Be brief").code in (0, 1)
    assert "Be brief" in branch.read()
