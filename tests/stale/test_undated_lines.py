"""A line that no commit has is judged against all of history."""

import json

import pytest

from support import fact, memory

MAKEFILE = (
    "BIN = app\ninclude mk/*.mk\n.PHONY: ship\ntest lint: x\n\techo ship: x\n$(BIN):\nrun-%:\n"
)
FILES = {
    "Makefile": MAKEFILE,
    "mk/docs.mk": "docs:\n",
    "justfile": "alias t := test\nport := '1'\n@test *args:\n  pytest\n",
    "package.json": json.dumps({"scripts": {"build": "tsc"}}),
    "web/package.json": json.dumps({"scripts": {"dev:web": "vite"}}),
    "src/app/main.py": "main\n",
    "src/new.py": "one\ntwo\n",
}
GONE = ("scripts/ship.sh", "main.py", "dist/out.js", "docs/old notes.md", "src/app/util.py")


@pytest.fixture
def shop(repo):
    repo.commit({name: name for name in GONE} | {"src/old.py": FILES["src/new.py"]})
    repo.git("rm", "-q", "src/old.py", *GONE)
    repo.commit(FILES | {".gitignore": "dist/\n"})
    return repo


def dead(folder, text, name="CLAUDE.md"):
    folder.write(name, text)
    report = folder.run("lint", name, "--format", "json").json
    found = [f for f in (*report["findings"], *report["skipped"]) if f["rule"] == "dead-reference"]
    return [f.get("message") or f["reason"] for f in found]


def test_dead_references_anywhere_in_an_ordinary_file(shop):
    cases = {
        "Ship with `./scripts/ship.sh --now`.": "scripts/ship.sh was deleted.",
        "See [scripts/ship.sh](scripts/ship.sh#L3).": "scripts/ship.sh was deleted.",
        "| **src/old.py** | the core |": "src/old.py was renamed to src/new.py.",
        "- Helpers are in `scripts/`": "scripts was deleted.",
        "- Read `docs/old notes.md`": "docs/old notes.md was deleted.",
        "- Read `app\\util.py:3`": "src/app/util.py was deleted.",
        "```sh\n$ make -j4 ship\n```": "Makefile defines no target `ship`.",
        "Run make deploy.": "Makefile defines no target `deploy`.",
        "`just port`": "justfile defines no recipe `port`.",
        "Then npm run e2e": "package.json defines no script `e2e`.",
        "`cd web && npm test`": "web/package.json defines no script `test`.",
    }
    for text, message in cases.items():
        assert dead(shop, text) == [message]


def test_what_is_not_dead(shop):
    text = """
Please make sure, make changes small, just use it, and just ask. Node.js and/or e.g. v1.2.
`app/main.py`, `main.py`, `never/was.py`, `dist/out.js`, `scripts/*.sh`, `<x>/scripts/ship.sh`
https://example.com/scripts/ship.sh and `../scripts/ship.sh`; `scripts/ship.sh` was removed.
`make test`, `make lint V=1`, `make V=1`, `make docs`, `make app`, `make run-db`, `make -C x y`
`just test`, `just t`, `just --list`, `npm install`, `npm run build`, `npm run dev:web`
`npm run x --workspace y`, `npm run test:*`, `npm run <script>`, `cd elsewhere && make x`
```sh
# make things tidy
make sure
echo "we make mistakes"
```
```python
just = 1
```
```text
make everything faster than before
```
"""
    assert dead(shop, text) == []


@pytest.mark.parametrize("line", ["include $(SDK)/rules.mk", "%:", "$(shell ls):", ".DEFAULT:"])
def test_a_makefile_whose_targets_cannot_be_known(shop, line):
    shop.write("Makefile", f"{MAKEFILE}{line}\n")
    assert dead(shop, "`make deploy`") == []


def test_rules_facts_sources_and_proposals(shop):
    text = memory(
        fact("The core is `src/old.py`, yes `src/old.py`"),
        fact("Releases are signed", source="make ship"),
        fact("Releases are small", source="imported from scripts/ship.sh:1"),
        rules=["- Never run `scripts/ship.sh` · why: it deploys · added: 2026-09-01"],
        proposed=["- Use `just fmt` · observed in: task 4 · 2026-12-18"],
    )
    assert dead(shop, text, "MEMORY.md") == [
        "scripts/ship.sh was deleted.",
        "src/old.py was renamed to src/new.py.",
        "Makefile defines no target `ship`.",
        "justfile defines no recipe `fmt`.",
    ]


def test_the_commit_that_deletes_a_path_is_told(shop):
    shop.commit({"MEMORY.md": memory(fact("The core is `src/new.py`"))})
    shop.git("rm", "-q", "src/new.py")
    assert shop.run("lint", "--staged", "--strict").code == 1
    shop.commit()
    assert shop.run("lint", "--staged", "--strict").code == 0


def test_without_history_the_check_is_named(shop, folder, tmp_path):
    clone = shop.clone(tmp_path / "clone", "--depth=1")
    assert dead(clone, "`src/new.py`") == []
    assert "shallow" in dead(clone, "`src/old.py`")[0]
    assert "not a git repository" in dead(folder, "`src/old.py`")[0]
