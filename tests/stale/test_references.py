"""Rewording vouches for nothing, and links, lines and tasks are references too."""

import json

import pytest

RULES = ("dead-reference", "stale-value")
BODY = "".join(f"line {number}\n" for number in range(20))
CART = "def load_cart():\n    return []\n"
REFUND = "import os\n\ndef refund_order(order):\n    return order.total\n"
FILLER = "".join(f"RATE_{number} = 1\n" for number in range(120))
OPS = "# Operations\n\n## Release steps\nTag it.\n"


def manifest(**fields):
    return json.dumps(fields, indent=2)


def scripts(*names):
    return manifest(scripts={name: f"run-{number}" for number, name in enumerate(names)})


def stage(repo, files):
    for name, content in files.items():
        if content is None:
            repo.git("rm", "-q", name)
        else:
            repo.write(name, content)
    repo.git("add", "-A")


def commit(repo, *steps):
    for files in steps:
        stage(repo, files)
        repo.commit()


def said(repo, *options):
    """Each finding's message and details."""
    found = repo.run("lint", "--format", "json", *options).json["findings"]
    return [" ".join([one["message"], *one["details"]]) for one in found if one["rule"] in RULES]


# A line, its new wording, a file, and its content before and after.
REWORDED = {
    "folder": ("Jobs: `jobs/`", "Put a job in `jobs/`.", "jobs/a.py", "a", None),
    "name": ("Call `load_cart()`.", "The cart comes from\n`load_cart`.", "a.py", CART, ""),
    "task": ("`yarn e2e`", "Check with `pnpm e2e`.", "package.json", scripts("e2e"), "{}"),
    "value": ("`MAX_ROWS` is 3", "Mind `MAX_ROWS` (3).", "a.py", "MAX_ROWS = 3", "MAX_ROWS = 4"),
    "version": ("Node v20", "It runs on Node 20.", ".nvmrc", "20.1.0", "22.1.0"),
    "dependency": (
        "Tests use Jest.",
        "The test runner is `jest`.",
        "package.json",
        manifest(devDependencies={"jest": "1"}),
        "{}",
    ),
}


@pytest.mark.parametrize("case", REWORDED)
def test_a_line_stays_stale_when_it_is_reworded_put_back_or_moved(repo, case):
    line, reworded, path, before, after = REWORDED[case]
    commit(repo, {"AGENTS.md": line, path: before}, {path: after})
    [finding] = said(repo)
    commit(repo, {"AGENTS.md": reworded})
    assert said(repo) == [finding]
    commit(repo, {"AGENTS.md": "Be brief."}, {"AGENTS.md": line})
    assert said(repo) == [finding]
    commit(repo, {"AGENTS.md": "Be brief.", "CLAUDE.md": reworded})
    assert said(repo) == [finding]


def test_a_line_that_is_reworded_to_say_so_is_mended(repo):
    commit(repo, {"AGENTS.md": "Call `load_cart()`.", "a.py": CART}, {"a.py": ""})
    commit(repo, {"AGENTS.md": "`load_cart()` was removed."})
    assert said(repo) == []


SHOP = {
    "Makefile": "seed:\n",
    "package.json": scripts("build"),
    "web/package.json": scripts("dev"),
    "justfile": "mod docs\n",
    "src/cart.py": CART,
    "docs/ops.md": f"{OPS}## Set-up & `env` ([why](a.md))\n<a id='faq'></a>\n\nÜber\n====\n",
}
NEVER_TRUE = {
    "Run `make seeds`.": "Makefile defines no target `seeds`. It is probably `seed`.",
    "Run `npm run e2e`.": "package.json defines no script `e2e`.",
    "Run `cd web && npm run build`.": "web/package.json defines no script `build`.",
    "Use `load_carts()` from `src/cart.py`.": (
        "src/cart.py does not define `load_carts`. It is probably `load_cart`."
    ),
    "See [it](docs/ops.md#release-step).": (
        "docs/ops.md has no heading #release-step. It is probably `#release-steps`."
    ),
    "See [it](#money).": "AGENTS.md has no heading #money.",
}
NO_FAULT = """# Guide
- `make seed`, `npm run dev`, `just docs publish`, `just docs::publish`, `npm -w web run dev`
- `src/cart.py` reads dates with `fromisoformat()` and carts with `load_cart()`
- [a](docs/ops.md#set-up--env-why), [b](docs/ops.md#faq), [c](docs/ops.md#%C3%BCber)
- [d](docs/ops.md#Release-Steps-1), [e](#guide), [f](#top), `[g](#sample)`, [h](none.md#a)
"""


@pytest.mark.parametrize("line", NEVER_TRUE)
def test_what_was_never_true_is_found_before_and_after_its_commit(repo, line):
    commit(repo, SHOP | {"AGENTS.md": "# Guide\n"})
    stage(repo, {"AGENTS.md": f"# Guide\n\n{line}\n"})
    assert said(repo, "--staged") == [NEVER_TRUE[line]]
    repo.commit()
    assert said(repo) == [NEVER_TRUE[line]]


def test_a_warning_an_example_and_an_output_may_name_what_is_gone(repo):
    report = "Generate a short report (`docs/report.md`).\n\n"
    commit(repo, SHOP | {"AGENTS.md": report, "docs/report.md": "a", "src/jobs.py": "b"})
    text = f"{report}Jobs do not go in `src/jobs.py`.\n\nAdd a target such as `make lint`.\n"
    commit(repo, {"docs/report.md": None, "src/jobs.py": None}, {"AGENTS.md": text})
    assert said(repo) == []


def test_a_tree_with_a_placeholder_is_a_pattern(repo):
    tree = "```\ntools/\n├── index.ts\n└── <name>.ts\n```\n"
    commit(repo, {"AGENTS.md": tree, "tools/index.ts": "a", "tools/b.ts": "b"})
    commit(repo, {"tools/index.ts": None})
    assert (len(said(repo)), len(said(repo, "--all"))) == (0, 1)


def test_references_that_hold(repo):
    commit(repo, SHOP | {"AGENTS.md": NO_FAULT})
    assert said(repo, "--all") == []


def test_a_skill_is_judged_by_its_own_folder_and_may_speak_of_other_projects(repo):
    skill = ".claude/skills/ship"
    text = "\n\n".join([*NEVER_TRUE, "Read `requirements.txt`.", "Run `scripts/go.sh`."])
    files = {f"{skill}/scripts/go.sh": "go", "requirements.txt": "httpx"}
    commit(repo, SHOP | files | {f"{skill}/SKILL.md": text, "AGENTS.md": "Be brief."})
    commit(repo, dict.fromkeys(files))
    [finding] = said(repo)
    assert finding.startswith(f"{skill}/scripts/go.sh was deleted")


PACKAGES = {f"{folder}package.json": scripts("e2e") for folder in ("", "web/", "api/")}
# A line, the files before and after, and a part of what is said.
BROKEN = {
    "heading": (
        "[a](docs/ops.md#release-steps)",
        {"docs/ops.md": OPS},
        {"docs/ops.md": OPS.replace("Release steps", "Shipping")},
        "It is probably `#shipping`.",
    ),
    "heading in a link's definition": (
        "See [a].\n\n[a]: docs/ops.md#release-steps",
        {"docs/ops.md": OPS},
        {"docs/ops.md": "# Operations\n"},
        "The heading #release-steps was removed from docs/ops.md",
    ),
    "Cursor's link": ("See [it](mdc:src/a.py).", {"src/a.py": "a"}, {"src/a.py": None}, "deleted"),
    "line past the end": (
        "See `src/a.py` (line 90).",
        {"src/a.py": FILLER},
        {"src/a.py": REFUND},
        "src/a.py has no line 90",
    ),
    "renamed function": (
        "Call `load_cart()`.",
        {"a.py": CART},
        {"a.py": CART.replace("load_cart", "fetch_basket")},
        "It is probably `fetch_basket`.",
    ),
    "renamed script": (
        "Run `npm run e2e`.",
        {"package.json": scripts("e2e")},
        {"package.json": scripts("browser")},
        "It is probably `browser`.",
    ),
    "script of a package": (
        "Run `cd web && npm run e2e`.",
        PACKAGES,
        {"web/package.json": "{}"},
        "removed from web/package.json",
    ),
    "script of a workspace": (
        "Run `pnpm --filter @shop/web e2e`.",
        PACKAGES,
        {"web/package.json": "{}"},
        "removed from web/package.json",
    ),
    "target of a folder": (
        "Run `make -C docs html`.",
        {"Makefile": "html:\n", "docs/Makefile": "html:\n"},
        {"docs/Makefile": "pdf:\n"},
        "removed from docs/Makefile",
    ),
    "recipe moved to a module": (
        "Run `just publish`.",
        {"justfile": "publish:\n"},
        {"justfile": "mod docs\n", "docs/justfile": "publish:\n"},
        "Only docs/justfile has `publish` now",
    ),
    "framework": (
        "It runs on Laravel 11.",
        {"composer.json": manifest(require={"laravel/framework": "^11.0"})},
        {"composer.json": manifest(require={"laravel/framework": "^12.0"})},
        "has laravel/framework ^12.0",
    ),
    "php": (
        "It needs PHP 8.2+.",
        {"composer.json": manifest(require={"php": "^8.2"})},
        {"composer.json": manifest(require={"php": "^8.4"})},
        "has php ^8.4",
    ),
    "name of two words": (
        "Styles are Tailwind CSS 3.",
        {"package.json": manifest(dependencies={"tailwindcss": "^3.4"})},
        {"package.json": manifest(dependencies={"tailwindcss": "^4.0"})},
        "has tailwindcss ^4.0",
    ),
}


@pytest.mark.parametrize("case", BROKEN)
def test_the_commit_that_breaks_a_reference_is_told_once(repo, case):
    line, before, after, expected = BROKEN[case]
    commit(repo, before | {"AGENTS.md": f"{line}\n"})
    assert said(repo, "--all") == []
    stage(repo, after)
    [finding] = said(repo, "--staged")
    assert expected in finding
    culprit = repo.commit()[:7]
    [finding] = said(repo)
    assert expected in finding
    assert f"in commit {culprit}" in finding
    stage(repo, {name: f"\n{content}" for name, content in after.items() if content})
    assert said(repo, "--staged", "AGENTS.md") == []


@pytest.mark.parametrize(
    ("line", "package"),
    [
        ("Run `cd web && npm run e2e`.", "api/"),
        ("In web, run `npm run e2e`.", ""),
        ("Run `pnpm -r e2e`.", ""),
    ],
)
def test_a_script_that_is_still_where_the_line_says(repo, line, package):
    commit(repo, PACKAGES | {"AGENTS.md": line}, {f"{package}package.json": "{}"})
    assert said(repo, "--all") == []


def test_a_line_that_moved_a_little_is_minor_and_fix_renumbers_it(repo):
    text = "`refund_order()` is at [`src/a.py:3-4`](src/a.py#L3-L4).\n"
    commit(repo, {"AGENTS.md": text, "src/a.py": REFUND}, {"src/a.py": "\n\n" + REFUND})
    assert said(repo, "--all") == []
    commit(repo, {"src/a.py": "\n" * 10 + REFUND})
    assert (len(said(repo)), len(said(repo, "--all"))) == (0, 1)
    repo.run("lint", "--fix", "--all")
    assert repo.read("AGENTS.md") == text.replace("3", "13").replace("4", "14")


@pytest.mark.parametrize(
    ("old", "new", "link", "right"),
    [
        ("docs/AGENTS.md", "AGENTS.md", "ops.md", "docs/ops.md"),
        ("web/AGENTS.md", "AGENTS.md", "../docs/ops.md", "docs/ops.md"),
        ("web/AGENTS.md", "web/app/AGENTS.md", "../docs/ops.md", "../../docs/ops.md"),
        ("AGENTS.md", "web/AGENTS.md", "docs/ops.md", "../docs/ops.md"),
    ],
)
def test_a_link_in_a_file_that_moves(repo, old, new, link, right):
    commit(repo, {old: f"See [it]({link}).\n", "docs/ops.md": OPS})
    stage(repo, {old: None, new: f"See [it]({link}).\n"})
    assert f"{link} is {right} from here" in said(repo, "--staged")[0]
    repo.commit()
    repo.run("lint", "--fix")
    assert repo.read(new) == f"See [it]({right}).\n"


def test_a_link_from_the_root_in_a_nested_file_is_followed(repo):
    commit(repo, {"web/AGENTS.md": "See [it](docs/ops.md).\n", "docs/ops.md": OPS})
    assert said(repo, "--all") == []


# A line, and the files at first and after each of two commits.
TWO_STEPS = {
    "last use": (
        "Call `load_cart()`.",
        {"a.py": CART, "b.py": "load_cart()\n"},
        {"a.py": ""},
        {"b.py": ""},
    ),
    "last import": (
        "Retry with `tenacity`.",
        {"requirements.txt": "tenacity\n", "a.py": "import tenacity\n"},
        {"requirements.txt": ""},
        {"a.py": ""},
    ),
    "last trace": (
        "Set `API_URL`.",
        {"a.py": "API_URL = 1\n", "b.py": "settings.api_url\n"},
        {"a.py": ""},
        {"b.py": ""},
    ),
}


@pytest.mark.parametrize("case", TWO_STEPS)
def test_a_line_that_goes_stale_in_two_commits_is_named_at_the_second(repo, case):
    line, start, first, second = TWO_STEPS[case]
    commit(repo, start | {"AGENTS.md": line})
    stage(repo, first)
    assert said(repo, "--staged") == []
    repo.commit()
    stage(repo, second)
    assert len(said(repo, "--staged")) == 1


@pytest.mark.parametrize("is_moved", [True, False])
def test_a_look_alike_in_another_package_is_no_new_name(repo, is_moved):
    old, new = "api/test.config.ts", "api/test/test.config.ts"
    commit(repo, PACKAGES | {old: BODY, "AGENTS.md": f"See `{old}`.\n"})
    moved = {new: f"{BODY}more\n"} if is_moved else {}
    commit(repo, moved | {old: None, "web/test.config.ts": BODY})
    repo.run("lint", "--fix")
    assert repo.read("AGENTS.md") == f"See `{new if is_moved else old}`.\n"


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("Version 2.3.0 introduced the cart API", 0),
        ("shop v2.3.0 brought gift cards", 0),
        ("Release **2.3.0** was the first with carts", 0),
        ("Gift cards came with version 2.3.0", 0),
        ("Version 2.3.0 is the current one", 1),
        ("Version 2.3.0 published to npm", 1),
    ],
)
def test_what_a_release_did_stays_true(repo, line, count):
    first, later = (manifest(name="shop", version=version) for version in ("2.3.0", "3.1.0"))
    commit(repo, {"AGENTS.md": line, "package.json": first}, {"package.json": later})
    assert len(said(repo, "--all")) == count
