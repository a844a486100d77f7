"""Mentions that only look as if they relied on something that is gone."""

import json

import pytest

BODY = "".join(f"line {number}\n" for number in range(20))
FILE = {"src/a.py": BODY, "src/b.py": ""}, {"src/a.py": None}
FORM = {"form.tsx": "const style = {\n  boxShadow: 1,\n}\n"}, {"form.tsx": ""}
SCRIPT = {"pr.sh": "PR_NUM=1\n"}, {"pr.sh": ""}
NAMES = ("build", "lint", "check")
TASKS = (
    {"package.json": json.dumps({"scripts": dict.fromkeys(NAMES, "x")})},
    {"package.json": json.dumps({"scripts": {"test": "x"}})},
)
PADDING = "".join(f"RATE_{number} = 1\n" for number in range(50))


def moved(code):
    return {"a.py": code}, {"a.py": PADDING + code}


@pytest.fixture
def findings(repo):
    def run(text, versions, *options):
        before, after = versions
        repo.commit(before | {"CLAUDE.md": f"{text}\n"})
        for name, content in after.items():
            if content is None:
                repo.git("rm", "-q", name)
            else:
                repo.write(name, content)
        repo.commit()
        return repo.run("lint", "--format", "json", *options).json["findings"]

    return run


@pytest.mark.parametrize(
    ("text", "versions", "count"),
    [
        ("These were removed on purpose:\n\n- `src/a.py`", FILE, 0),
        ("These hold the prices:\n\n- `src/a.py`", FILE, 1),
        ("Run `python src/a.py` if available.", FILE, 0),
        ("File names are short (e.g., `src/a.py`).", FILE, 0),
        ("Copy the module `src/a.py`.", FILE, 1),
        ("Never add prices to `src/a.py`.", FILE, 0),
        ("Never guess; add prices to `src/a.py`.", FILE, 1),
        ("Never run `src/a.py`.", FILE, 1),
        ("Run `make fmt/lint`.", ({"Makefile": "fmt:\nlint:\n"}, {"a.py": ""}), 0),
        ("Cards get a `boxShadow`.", FORM, 0),
        ("`form.tsx` sets `boxShadow`.", FORM, 1),
        ("Use `Card_Row`.", ({"a.tsx": "export const Card_Row = 1\n"}, {"a.tsx": ""}), 1),
        ("```sh\nPR_NUM=$(gh pr view)\necho $PR_NUM\n```", SCRIPT, 0),
        ("Set `PR_NUM` first.", SCRIPT, 1),
        ("Use pnpm for scripts (e.g., `pnpm run build`).", TASKS, 0),
        ("Run `pnpm run build`.", TASKS, 1),
        ("\n".join(f"- Run `npm run {name}`" for name in NAMES), TASKS, 1),
    ],
)
def test_what_is_listed(findings, text, versions, count):
    assert len(findings(text, versions)) == count


def test_a_line_that_uses_a_name_is_not_sent_to_its_definition(findings):
    code = "class NeedInput: ...\n" + "\n" * 9 + "raise NeedInput\n"
    [finding] = findings("`NeedInput` is raised at `a.py:11`.", moved(code), "--all")
    assert "a.py:61" in finding["message"]


def test_a_name_in_the_second_file_beside_it_is_not_misspelt(findings):
    files = {"a_test.go": "func BenchAnnotated() {}", "b_test.go": "func BenchAnnotates() {}"}
    text = "See `BenchAnnotated` (`a_test.go`) and `BenchAnnotates` (`b_test.go`)."
    assert findings(text, (files, {"c.go": ""})) == []


def test_a_backup_is_not_checked(repo):
    repo.commit({"CLAUDE.md": "- Be brief.\n", "backup/CLAUDE.md": "@docs/gone.md\n"})
    assert repo.run("lint", "--format", "json").json["findings"] == []
