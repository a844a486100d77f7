import json

import pytest

from memfile.errors import MemfileError
from memfile.install import source

HTTPS = "https://example.com/tools/memfile.git"


@pytest.mark.parametrize(
    ("given", "requirement"),
    [
        (HTTPS, f"git+{HTTPS}"),
        (f"git+{HTTPS}@release/1.0#egg=memfile-cli", f"git+{HTTPS}@release/1.0"),
        (HTTPS.replace("//", "//dana:word@") + "?token=word", f"git+{HTTPS}"),
        (HTTPS.replace("//", "//word@"), f"git+{HTTPS}"),
        ("git@example.com:tools/memfile.git@v1", "git+ssh://git@example.com/tools/memfile.git@v1"),
    ],
)
def test_spellings_of_a_url(given, requirement):
    assert source.parse(given).requirement == requirement


@pytest.mark.parametrize(
    "given", ["memfile-cli", "--upgrade", f"{HTTPS} x", f'{HTTPS}"', f"{HTTPS}@${{{{ x }}}}"]
)
def test_what_is_not_a_plain_git_url_is_refused(given):
    with pytest.raises(MemfileError, match="takes a git URL"):
        source.parse(given)


@pytest.fixture
def installed_from(folder, monkeypatch):
    def look(direct_url):
        info = "memfile_cli-1.dist-info"
        folder.write(f"{info}/METADATA", "Name: memfile-cli\nVersion: 1\n")
        folder.write(f"{info}/direct_url.json", json.dumps(direct_url))
        monkeypatch.syspath_prepend(folder.path)
        return source.of_this_copy()

    return look


def test_a_copy_from_git_knows_its_url_and_commit(installed_from):
    origin = {"url": HTTPS.replace("//", "//word@"), "vcs_info": {"commit_id": "abc123"}}
    assert installed_from(origin) == (HTTPS, "abc123")
    assert installed_from({"url": "https://example.com/memfile.whl", "archive_info": {}}) is None


def test_a_checkout_gives_its_remote_and_a_commit_that_the_remote_has(installed_from, repo):
    origin = {"url": repo.path.as_uri(), "dir_info": {"editable": True}}
    pushed = repo.commit()
    assert installed_from(origin) is None
    repo.git("remote", "add", "origin", "git@example.com:tools/memfile.git")
    repo.git("update-ref", "refs/remotes/origin/main", pushed)
    repo.commit(message="Not pushed")
    assert installed_from(origin) == (HTTPS, pushed)
    for local in (str(repo.path), "http://localhost:3000/memfile.git", "http://127.0.0.1/m.git"):
        repo.git("remote", "set-url", "origin", local)
        assert installed_from(origin) is None
