import pytest

from support import fact, memory


@pytest.fixture
def branch(repo):
    """A branch off a `main` that has one rule and two facts."""
    facts = (fact("The refund window is 90 days"), fact("Deploys take an hour"))
    repo.commit({"MEMORY.md": memory(*facts)})
    repo.git("switch", "-c", "work")
    return repo
