import pytest

from support import fact, memory


@pytest.fixture
def shop(repo):
    """A repository with a committed memory file."""
    repo.commit({"MEMORY.md": memory(fact("The refund window is 90 days"))})
    return repo


@pytest.fixture
def state():
    """Everything in a repository that an install could touch."""

    def read(repo):
        paths = [*repo.path.rglob("*")]
        kept = (".git/hooks", ".git/config")
        names = {path: path.relative_to(repo.path).as_posix() for path in paths}
        return {
            name: (
                path.is_symlink() and path.readlink(),
                path.is_file() and (path.read_bytes(), path.stat().st_mode),
            )
            for path, name in names.items()
            if not name.startswith(".git/") or name.startswith(kept)
        }

    return read
