import pytest


@pytest.fixture
def lint(folder):
    """Lint a text, and give its findings as `rule@line`, with `?` after a warning."""

    def run(text, name="MEMORY.md", settings=None):
        folder.write(name, text)
        if settings:
            folder.write(".memfile.toml", settings)
        findings = folder.run("lint", name, "--format", "json").json["findings"]
        marks = {"error": "", "warning": "?"}
        return [f"{f['rule']}@{f['line']}{marks[f['severity']]}" for f in findings]

    return run
