"""Drift gives one answer on the author's machine, in a clone, and after `git gc`."""

import pytest

from support import memory

PATH = "bill.py"
CODE = "DAYS = 90\nLIMIT = 5\n\n\ndef total(order):\n    return order.net + order.tax\n"
TAX = ("Invoice totals include tax", f"{PATH}:6", (" + order.tax", ""))
DAYS = ("Refunds close after 90 days", f"{PATH}:1", ("90", "30"))


def answer(folder):
    report = folder.run("lint", "--format", "json").json
    found = [(f["rule"], f["message"]) for f in report["findings"]]
    return found + [(s["rule"], "skipped") for s in report["skipped"] if "source" in s["rule"]]


def add(repo, claim, source):
    repo.commit({"MEMORY.md": memory()})
    repo.write(PATH, CODE)
    assert repo.run("add", claim, "--source", source).code == 0


def blobless_clone(repo, path):
    repo.git("config", "uploadpack.allowFilter", "true")
    return repo.clone(path, "--filter=blob:none")


def answers(repo, tmp_path):
    found = [answer(repo), answer(repo.clone(tmp_path / "mate"))]
    found.append(answer(blobless_clone(repo, tmp_path / "blobless")))
    repo.git("gc", "-q", "--prune=now")
    return [*found, answer(repo)]


@pytest.mark.parametrize("breaks", [True, False])
@pytest.mark.parametrize("rest", ["{}\nX = 1\n", "import os\n{}"], ids=["below", "above"])
@pytest.mark.parametrize(
    ("claim", "source", "edit"), [TAX, DAYS, (TAX[0], f"{PATH}#total", TAX[2])]
)
def test_a_fact_added_in_the_middle_of_a_task(repo, tmp_path, claim, source, edit, rest, breaks):
    add(repo, claim, source)
    done = rest.format(CODE)
    repo.commit({PATH: done})
    repo.commit({PATH: done.replace(*edit) if breaks else done.replace("5", "6")})
    first, *others = answers(repo, tmp_path)
    assert [rule for rule, _ in first] == (["source-changed"] if breaks else [])
    assert others == [first] * 3


@pytest.mark.parametrize(("claim", "source", "edit"), [TAX, DAYS])
def test_evidence_that_the_same_task_broke_is_never_clean(repo, tmp_path, claim, source, edit):
    add(repo, claim, source)
    repo.commit({PATH: CODE.replace(*edit).replace("total", "net")})
    for found in answers(repo, tmp_path):
        assert [rule for rule, _ in found] == ["source-changed"]


def test_a_blobless_clone_fetches_the_pinned_version(repo, tmp_path):
    claim, source, edit = TAX
    add(repo, claim, source)
    repo.git("add", PATH)
    repo.git("commit", "-qm", "Bill")
    repo.commit({PATH: CODE.replace(*edit)})  # the fact arrives with the code that breaks it
    first, *others = answers(repo, tmp_path)
    assert 'The fact says "tax"' in first[0][1]
    assert others == [first] * 3


def test_a_version_that_cannot_be_fetched_is_named(repo, tmp_path):
    claim, source, edit = TAX
    add(repo, claim, source)
    repo.commit()
    repo.commit({PATH: CODE.replace(*edit)})
    clone = blobless_clone(repo, tmp_path / "blobless")
    clone.git("remote", "set-url", "origin", str(tmp_path / "nowhere"))
    assert answer(clone) == [("source-changed", "skipped")]
