import pytest


@pytest.fixture
def findings(repo):
    """Write files, lint, and give the findings of some rules as `rule path:line`."""

    def run(files, *args, rules=("not-loaded",)):
        for name, content in files.items():
            repo.write(name, content)
        found = repo.run("lint", *args, "--format", "json").json["findings"]
        return [f"{f['rule']} {f['path']}:{f['line']}" for f in found if f["rule"] in rules]

    return run
