import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from abilities import WINDOWS, needs_free_rename, needs_signals
from memfile.document import Section, parse
from memfile.edit import locked_write
from memfile.project import Project
from support import HEADER, fact, memory

SKY, GRASS = fact("The sky is blue"), fact("Grass is green")

# Runs `add`, and dies without clean-up at the n-th time that it touches a file of the project.
KILLED_WRITER = """
import os, sys
from memfile.__main__ import main
left = int(sys.argv[1])
def hook(event, args):
    global left
    if event in ("open", "os.rename", "os.remove", "os.chmod") and os.getcwd() in str(args[0]):
        left -= 1
        if not left:
            os._exit(9)
sys.addaudithook(hook)
sys.exit(main(["add", "diet: vegan", "--source", "Dana"]))
"""


def test_32_processes_lose_nothing(folder):
    folder.write("MEMORY.md", memory(header=HEADER.replace("2000", "90000")))
    texts = [
        [f"Service s{worker}x{n} listens on port {worker}0{n}" for n in range(10)]
        for worker in range(32)
    ]
    command = ["memfile", "add", "--batch", "--source", "Dana"]
    writers = []
    for worker, batch in enumerate(texts):
        lines = folder.write(f"{worker}.jsonl", "\n".join(json.dumps({"text": t}) for t in batch))
        with lines.open() as stdin:
            writers.append(
                subprocess.Popen(command, cwd=folder.path, stdin=stdin, stdout=subprocess.DEVNULL)
            )
    assert [writer.wait() for writer in writers] == [0] * 32
    assert sorted(e.text for e in parse(folder.read()).facts) == sorted(t for b in texts for t in b)


@pytest.mark.parametrize(
    "moment", ["after the read", pytest.param("just before the rename", marks=needs_free_rename)]
)
def test_an_editors_write_survives(folder, monkeypatch, moment):
    path = folder.write("MEMORY.md", memory())
    pending, replace = [memory(GRASS)], Path.replace

    def save(when):
        if pending and when == moment:
            path.write_bytes(pending.pop().encode())

    def edit(revision):
        save("after the read")
        revision.add(Section.FACTS, [SKY])

    monkeypatch.setattr(
        Path, "replace", lambda *paths: save("just before the rename") or replace(*paths)
    )
    locked_write.rewrite(Project(folder.path, None), "MEMORY.md", edit)
    assert folder.read() == memory(GRASS, SKY)


def test_a_killed_writer_leaves_the_old_file_or_the_new(folder):
    old = memory(fact("diet: vegetarian"))
    new = memory(fact("diet: vegan", confirmed="2026-12-20", review_by="2027-03-20"))
    for step in range(1, 100):
        folder.write("MEMORY.md", old)
        code = folder.process(sys.executable, "-c", KILLED_WRITER, step).code
        assert folder.read() in (old, new)
        assert folder.add("The sky is blue")["outcome"] == "added"
        if code == 0:
            break
    assert 5 < step < 99
    assert [path.name for path in folder.path.iterdir() if path.is_file()] == ["MEMORY.md"]


@needs_signals
def test_a_full_disk_leaves_the_old_file(folder):
    import resource

    folder.write("MEMORY.md", memory(GRASS))

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    command = ["memfile", "add", "The sky is blue", "--source", "Dana"]
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        command,
        cwd=folder.path,
        env=environment,
        preexec_fn=little_room,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, folder.read()) == (2, memory(GRASS))
    assert "Could not write" in done.stderr and done.stderr.count("\n") == 1
    assert folder.add("The sky is blue")["outcome"] == "added"


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_mode_and_links_are_kept(repo, link):
    real = repo.write("docs/real.txt", memory().rstrip())
    real.chmod(0o640)
    link(repo.path / "MEMORY.md", real)
    repo.add("The sky is blue")
    assert "The sky is blue" in real.read_text("utf-8") and real.samefile(repo.path / "MEMORY.md")
    assert WINDOWS or real.stat().st_mode & 0o777 == 0o640
