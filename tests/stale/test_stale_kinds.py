"""Things that moved or are spelled in another way, each with a near miss that stays quiet."""

import json

import pytest

RULES = ("dead-reference", "stale-value")
BODY = "".join(f"line {number}\n" for number in range(20))
CART = "def load_cart(): ...\n"


def package(**dependencies):
    return {"package.json": json.dumps({"dependencies": dependencies})}


def go_module(*lines):
    return {"go.mod": "".join(f"{line}\n" for line in lines)}


MOVED_NAME = {"a.py": CART, "b.py": ""}, {"a.py": "", "b.py": CART}
LOST_TOOL = {"a.ts": "tool({ name: 'find_cart' })"}, {"a.ts": ""}
NEW_LIMIT = {"a.py": "MAX_RETRIES = 3"}, {"a.py": "MAX_RETRIES = 5"}
NEW_GO = go_module("go 1.23"), go_module("go 1.24")

STALE = {
    "registered name": ("Call `find_cart`.", *LOST_TOOL, "`find_cart` was removed from a.ts"),
    "protocol": (
        "Adopt `CartStore`.",
        {"a.swift": "protocol CartStore: Sendable {}"},
        {"a.swift": ""},
        "`CartStore` was removed",
    ),
    "scoped package": (
        "It uses `@acme/client`.",
        package(**{"@acme/client": "1"}),
        package(),
        "`@acme/client` was removed",
    ),
    "go module": (
        "It uses `github.com/acme/wish/v2`.",
        go_module("require github.com/acme/wish/v2 v2.0.0"),
        go_module("require acme.land/wish/v2 v2.0.0"),
        "`github.com/acme/wish` was removed",
    ),
    "constant in prose": ("- **MAX_RETRIES:** 3", *NEW_LIMIT, "sets `MAX_RETRIES` to 5"),
    "language": ("It is written in Go 1.23.", *NEW_GO, "go.mod has go 1.24"),
    "version after a dash": ("- zod - v3", package(zod="^3"), package(zod="^4"), "has zod ^4"),
    "new spelling": (
        "Read `decisionLog.md`.",
        {"decisionLog.md": "one"},
        {"decisionLog.md": None, "decision-log.md": "another"},
        "was renamed to decision-log.md",
    ),
}
QUIET = {
    "name that its file still uses": (
        "`load_cart()` is in `a.py`.",
        MOVED_NAME[0],
        {"a.py": "from b import load_cart", "b.py": CART},
    ),
    "folder with an old namesake": (
        "Jobs are in `jobs/`.",
        {"jobs/a.py": "a", "src/jobs/b.py": "b"},
        {"jobs/a.py": None},
    ),
    "folder that was never at the top": (
        "Jobs are in `jobs/`.",
        {"src/jobs/a.py": BODY},
        {"src/jobs/a.py": None, "lib/jobs/a.py": BODY},
    ),
    "name that was only used": ("Call `find_cart`.", {"a.ts": "call('find_cart')"}, {"a.ts": ""}),
    "go module of a new major version": (
        "It uses `github.com/acme/wish`.",
        go_module("require github.com/acme/wish v1.0.0"),
        go_module("require github.com/acme/wish/v2 v2.0.0"),
    ),
    "constant without a value": ("MAX_RETRIES applies to 3 hosts.", *NEW_LIMIT),
    "feature of a version": ("Iterators came in Go 1.23.", *NEW_GO),
}


def messages(repo, text, before, after):
    """What lint lists after the change, and "minor" for each finding that it only counts."""
    repo.commit(before | {"CLAUDE.md": f"{text}\n"})
    for name, content in after.items():
        if content is None:
            repo.git("rm", "-q", name)
        else:
            repo.write(name, content)
    repo.commit()
    report = repo.run("lint", "CLAUDE.md", "--format", "json").json
    minor = ["minor"] * sum(report["minor"].get(rule, 0) for rule in RULES)
    return [one["message"] for one in report["findings"] if one["rule"] in RULES] + minor


@pytest.mark.parametrize("case", STALE)
def test_stale(repo, case):
    *change, expected = STALE[case]
    [message] = messages(repo, *change)
    assert expected in message
    assert " in commit " in message


@pytest.mark.parametrize("case", QUIET)
def test_near_miss(repo, case):
    assert messages(repo, *QUIET[case]) == []


def test_a_spelling_that_was_there_before_is_no_rename(repo):
    before = {"aLog.md": "one", "a-log.md": "another"}
    [message] = messages(repo, "Read `aLog.md`.", before, {"aLog.md": None})
    assert message.startswith("aLog.md was deleted")
