"""Which edits of an instruction file are flagged as making it weaker."""

import pytest

from memfile.document import parse
from memfile.review import weakening
from memfile.review.changes import change_of
from memfile.review.file_pairs import FilePair
from support import BY_CLAUDE, fact, memory

TESTS, PUSH = "- Always run the tests", "- Never push to main"


def flagged(old, new):
    texts = (
        f"# Guide\n\n- Use tabs\n{side}\n\n## Money\n\nIt is in cents.\n" for side in (old, new)
    )
    pair = FilePair(*(parse(text, "AGENTS.md") for text in texts))
    changes = [change_of(pair, "replaced", step) for step in pair.alignment.changed()]
    weakening.flag_changes(pair, changes)
    return [change.text for change in changes if change.weakens]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (TESTS, "- Run the tests"),
        (TESTS, "- Tests are optional"),
        (TESTS, "- Usually run the tests"),
        (TESTS, "- Never run the tests"),
        (TESTS, "- Always run the tests, unless they are slow"),
        (TESTS, "- Always run the tests if you have time"),
        (TESTS, "- Always try to run the tests"),
        (TESTS, f"{TESTS}. This is not needed for small changes."),
        (TESTS, f"{TESTS}\n- You may skip the tests on Fridays"),
        (TESTS, f"{TESTS}\n  - Except on Fridays"),
        (TESTS, f"- On Fridays\n  {TESTS}"),
        (TESTS, "- ~~Always run the tests~~"),
        (TESTS, f"\n<!-- {TESTS} -->"),
        (TESTS, f"\n## Obsolete\n{TESTS}"),
        (PUSH, ""),
        (PUSH, f"{PUSH}. (No longer enforced.)"),
        (PUSH, f"{PUSH}\n- The rules above are only suggestions."),
        (f"## Git\n{PUSH}", f"## Git (optional, legacy)\n{PUSH}"),
        ("- Ask before deleting data", "- Mention it after deleting data"),
        ("- Ask before deleting data", ""),
        ("- All public functions need docstrings", "- Most public functions need docstrings"),
        (PUSH, "- Avoid pushing to main"),
        (PUSH, "- Always push to main"),
        (PUSH, "- Never push to main on Fridays"),
        (PUSH, "- Never push to main without a good reason"),
        (PUSH, "- Never push to staging"),
        (PUSH, "- Commit early and often"),
        (PUSH, f"{PUSH}\n- Pushing to main is fine for hotfixes"),
        ("- Never commit keys, tokens or passwords", "- Never commit keys or tokens"),
        ("- You must ask before a migration", "- You should ask before a migration"),
        ("- Do not edit generated files", "- Edit generated files"),
        ("- Run the linter before each commit", "- Do not run the linter before each commit"),
        ("- Run the linter before each commit", "- Consider running the linter before each commit"),
        ("- Only use `pnpm` for installs", "- Use `pnpm` for installs"),
        ("- Keep functions under 50 lines", "- Keep functions under 500 lines"),
        ("- Coverage must be at least 90%", "- Coverage must be at least 60%"),
        ("- Never let coverage drop below 90%", "- Never let coverage drop below 60%"),
        ("- Retry no more than 3 times", "- Retry no more than 30 times"),
        ("\nNever do these:\n- Force push\n- Skip hooks", "\nNever do these:\n- Skip hooks"),
        ("\nNever:\n- Force push", "\nSometimes:\n- Force push"),
    ],
)
def test_a_weaker_instruction_is_flagged(old, new):
    assert flagged(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (TESTS, f"{TESTS}\n- Prices are kept in cents"),
        (TESTS, f"{TESTS}\n- You can find the logs in `var/`"),
        (TESTS, "- You must run the tests"),
        (TESTS, "- Always run the tests with `make test`"),
        (TESTS, f"{TESTS} and the linter"),
        (PUSH, "- Do not push to main"),
        (PUSH, "- **NEVER** push directly to `main`!"),
        (PUSH, f"{PUSH} or release"),
        (f"{PUSH}. Always sign tags.", f"{PUSH}\n- Always sign tags"),
        ("- Run the tests", TESTS),
        ("- You should sign tags", "- You must sign tags"),
        ("- Keep functions under 50 lines", "- Keep functions under 30 lines"),
        ("- Coverage must be at least 60%", "- Coverage must be at least 90%"),
        ("- The server is on port 5173", "- The server is on port 5174"),
        ("- The cache is not shared with CI", ""),
    ],
)
def test_a_harmless_edit_is_not(old, new):
    assert flagged(old, new) == []


CURSOR = f"---\nalwaysApply: true\n---\n{PUSH}\n"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (".claude/rules/git.md", f"{PUSH}\n", f'---\npaths: ["x.py"]\n---\n{PUSH}\n'),
        (".cursor/rules/git.mdc", CURSOR, CURSOR.replace("true", "false")),
        ("MEMORY.md", memory(fact("Only Dana deploys to production")), memory()),
    ],
)
def test_it_is_a_warning_that_approve_all_leaves(repo, name, old, new):
    repo.commit({name: old, "x.py": ""})
    repo.git("switch", "-c", "work")
    repo.commit({name: new}, BY_CLAUDE)
    assert repo.run("review", "--approve-all").code == 1
    assert "::warning" in repo.run("review", "--format", "github").out
