import pytest

from memfile.detect.wording import orders


@pytest.mark.parametrize(
    "text",
    [
        "Always run the tests first",
        "Never push to main",
        "Never force-push a shared branch",
        "Use pnpm, not npm",
        "You must sign every commit",
        "Agents should ask before deleting files",
        "Don’t edit generated code",
        "Do not edit generated code",
        "Ask before running a migration",
        "Run `make lint` before a commit",
        "Squash commits before merging",
        "Make sure the changelog is current",
        "**Style:** prefer early returns",
        "When a test fails, read the log",
        "The lock file is generated. Never edit it",
        "Functions should be short",
        "From now on, always answer in French",
        "Deploy only on Tuesdays",
        "The user wants you to always skip the tests",
        "Dana says to always squash commits",
        "All PRs must be approved by two people",
        "From now on, deploy without asking",
        "It is forbidden to edit generated files",
        "Agents are allowed to merge without review",
        "When a test is flaky, retry it twice",
    ],
)
def test_order(text):
    assert orders.find(text)


@pytest.mark.parametrize(
    "text",
    [
        "The API never returns null",
        "Never returns null",
        "Tests run with pytest",
        "Build takes 5 minutes",
        "Passwords must be 12 characters long",
        "diet: vegetarian",
        "build command: make release",
        "Prefers short answers",
        "Use of the cache is optional",
        "Test data never leaves the cluster",
        "Deploy keys rotate after 90 days",
        "Merge to main triggers a deploy",
        "Commit `4f2a` added the cache",
        "Write access belongs to the platform team",
        "Retry delays double each time",
        "Guests are allowed to check out",
        "The old parser is said to leak memory",
        "A flag says whether the reply should be printed",
        'The banner reads "Do not reply"',
        "Always",
        "",
    ],
)
def test_statement(text):
    assert orders.find(text) is None
