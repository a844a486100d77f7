"""A stale line with weak evidence is counted, and listed only with --all."""

import json

import pytest

RULES = ("dead-reference", "stale-value")
BODY = "".join(f"line {number}\n" for number in range(20))
CART = {"a.py": "def load_cart(): ...\n"}, {"a.py": ""}
FILE = {"src/a.py": BODY, "src/b.py": ""}, {"src/a.py": None}
SPLIT = FILE[0], FILE[1] | {"src/a/x.py": ""}
TEST = {"tests/test_a.py": BODY}, {"tests/test_a.py": None}
RENAME = {"src/old-name.py": BODY}, {"src/old-name.py": None, "src/new-name.py": BODY}


def manifests(before, after):
    return tuple({"package.json": json.dumps({"dependencies": one})} for one in (before, after))


def runtimes(before, after):
    return {"go.mod": f"go {before}\n"}, {"go.mod": f"go {after}\n"}


def notes(code):
    return {"kb/notes/a.md": "a", "tool.py": code}, {"kb/notes/a.md": None}


def service(code):
    before, after = manifests({"mistral": "1"}, {})
    return before, after | {"a.js": code}


MINOR = {
    "code sample": ("```python\nload_cart()\n```", CART),
    "comment": ("```sh\nmake  # as in src/a.py\n```", FILE),
    "test to run": ("```sh\npytest tests/test_a.py\n```", TEST),
    "shell function": ("```sh\nif load_cart; then exit; fi\n```", CART),
    "stamp": ("Last updated: May 2026, on Go 1.24", runtimes("1.24", "1.25")),
    "past tense": ("The design was based on `src/a.py`.", FILE),
    "log heading": ("# Shop\n\n## Lessons\n\n`src/a.py` is slow.", FILE),
    "naming rule": ("Files are kebab-case: `old-name.py`.", RENAME),
    "naming heading": ("## Naming\n\n- `old-name.py`", RENAME),
    "name of many files": (
        "Helpers go in `util.py`.",
        ({"a/util.py": "a", "b/util.py": "b"}, {"a/util.py": None, "b/util.py": None}),
    ),
    "file became a folder": ("See `a.py`.", SPLIT),
    "folder made on demand": ("Notes are in `kb/notes/`.", notes('mkdir("kb/notes")')),
    "another case": (
        "Call `loadCart()`.",
        ({"a.go": "func loadCart() {}"}, {"a.go": "func LoadCart() {}"}),
    ),
    "variable read by a library": (
        "Set `API_URL`.",
        ({"a.py": 'os.getenv("API_URL")'}, {"a.py": "api_url: str"}),
    ),
    "service": ("We support Mistral.", service("models.push(Mistral)")),
    "minor release": ("Zod 4.2", manifests({"zod": "^4.2"}, {"zod": "^4.3"})),
    "patch of a runtime": ("Go 1.24.1", runtimes("1.24.1", "1.24.3")),
    "key of one word": ("We use Redis 8.", ({"a.yml": "redis: 8"}, {"a.yml": "redis: 6379"})),
    "end of a path with a namesake": (
        "See `jobs/run.py`.",
        ({"a/jobs/run.py": BODY, "b/jobs/x/run.py": ""}, {"a/jobs/run.py": None}),
    ),
    "value in a shell command": ("```sh\nmake GO=1  # Go 1.24\n```", runtimes("1.24", "1.25")),
    "name in a sample's import": ("```python\nfrom a import load_cart\n```", CART),
    "name as a style": ("Functions are in snake_case: `load_cart`.", CART),
    "patch of an exact version": ("Zod 4.2.1", manifests({"zod": "4.2.1"}, {"zod": "4.2.5"})),
}
LISTED = {
    "prose": ("Call `load_cart()`.", CART),
    "layout": ("```\nsrc/a.py  # the core\n```", FILE),
    "tree": ("```\nsrc/\n├── a.py\n└── b.py\n```", FILE),
    "program to run": ("```sh\npython tests/test_a.py\n```", TEST),
    "title": ("# Lessons\n\n`src/a.py` is slow.", FILE),
    "bare name": ("Prices are in `old-name.py`.", RENAME),
    "folder that nothing makes": ("Notes are in `kb/notes/`.", notes("")),
    "package": ("We support Mistral.", service("")),
    "major release": ("Zod 4.2", manifests({"zod": "^4.2"}, {"zod": "^5.0"})),
    "release of a runtime": ("Go 1.24", runtimes("1.24", "1.25")),
    "remark beside a tree": ("```\n.\n└── a.py  # Go 1.24\n```", runtimes("1.24", "1.25")),
    "path of a file that became a folder": ("See `src/a.py`.", SPLIT),
    "package in a sample's import": ("```js\nimport a from 'mistral'\n```", service("")),
    "exact version": ("Zod 4.2.1", manifests({"zod": "4.2.1"}, {"zod": "4.3.0"})),
    "release before 1.0": ("Sharp 0.34", manifests({"sharp": "^0.34"}, {"sharp": "^0.35"})),
    "quantity": (
        "Tests have a timeout of 3s.",
        ({"a.toml": "timeout = 3"}, {"a.toml": "timeout = 5"}),
    ),
}


def make_stale(repo, text, versions):
    before, after = versions
    repo.commit(before | {"CLAUDE.md": f"{text}\n"})
    for name, content in after.items():
        if content is None:
            repo.git("rm", "-q", name)
        else:
            repo.write(name, content)
    repo.commit()


def listed_and_counted(repo, *options):
    report = repo.run("lint", "CLAUDE.md", "--format", "json", *options).json
    listed = [finding for finding in report["findings"] if finding["rule"] in RULES]
    return len(listed), sum(report["minor"].get(rule, 0) for rule in RULES)


@pytest.mark.parametrize("case", MINOR)
def test_weak_evidence_is_only_counted(repo, case):
    make_stale(repo, *MINOR[case])
    assert listed_and_counted(repo) == (0, 1)
    assert listed_and_counted(repo, "--all") == (1, 0)


@pytest.mark.parametrize("case", LISTED)
def test_strong_evidence_is_listed(repo, case):
    make_stale(repo, *LISTED[case])
    assert listed_and_counted(repo) == (1, 0)


def test_a_minor_line_hides_no_other_of_its_cause(repo):
    make_stale(repo, "- It was in `src/a.py`\n- Read `src/a.py`", FILE)
    assert listed_and_counted(repo) == (1, 1)


def test_fix_leaves_a_minor_line(repo):
    text = "- Files are kebab-case: `old-name.py`\n- Read `src/old-name.py`"
    make_stale(repo, text, RENAME)
    repo.run("lint", "--fix", "--all", "CLAUDE.md")
    assert repo.read("CLAUDE.md") == text.replace("src/old", "src/new") + "\n"
