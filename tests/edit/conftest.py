import pytest

from support import memory


@pytest.fixture
def shop(repo):
    """A repository with an empty memory file and a little code."""
    repo.commit({"MEMORY.md": memory(), "billing.py": "import os\n\nREFUND_DAYS = 90\n"})
    return repo
