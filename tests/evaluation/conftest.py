import json
import sys
from pathlib import Path

import pytest

from support import fact, memory

STAND_IN = Path(__file__).with_name("stand_in.py")
# Double quotes mean the same to sh and to cmd.
CHECK = f""""{sys.executable}" -S -c "assert open('answer.txt').read().strip() == '90'" """


class Lab:
    """A project to evaluate with the scripted stand-in agent."""

    def __init__(self, project, outside):
        self.project = project
        self.outside = outside
        self.sightings = outside / "seen"
        self.sightings.mkdir(parents=True)
        self.out = outside / "results.jsonl"
        self.agent = f'"{sys.executable}" "{STAND_IN}" "{self.sightings}"'
        self.tasks({})

    def tasks(self, *changes):
        usual = {"id": "refund", "slice": "s", "prompt": "Ask", "check": CHECK}
        tables = (
            "".join(f"{k} = {json.dumps(v)}\n" for k, v in (usual | c).items()) for c in changes
        )
        self.project.write("tasks.toml", "".join(f"[[task]]\n{table}" for table in tables))

    def command(self, *args):
        usual = ("--agent", self.agent, "--runs", "1", "--out", str(self.out))
        return ["eval", "run", "tasks.toml", *usual, *args]

    def run(self, *args, **env):
        return self.project.run(*self.command(*args), **env)

    def results(self):
        return [json.loads(line) for line in self.out.read_text("utf-8").splitlines()]

    def arms(self, **env):
        """What the stand-in saw with memory off, and with it on."""
        result = self.run(**env)
        assert result.code == 0, result.err
        assert {row["arm"]: row["passed"] for row in self.results()} == {"off": False, "on": True}
        seen = (json.loads(path.read_text("utf-8")) for path in self.sightings.iterdir())
        return sorted(seen, key=lambda arm: "refund window is" in arm["reachable"])


@pytest.fixture
def remembered():
    return memory(fact("The refund window is 90 days"))


@pytest.fixture
def lab(repo, tmp_path, remembered):
    repo.commit({"MEMORY.md": remembered, "app.py": "print()\n"}, "The refund window is 90 days")
    return Lab(repo, tmp_path / "outside")


@pytest.fixture
def plain_lab(folder, tmp_path, remembered):
    folder.write("MEMORY.md", remembered)
    return Lab(folder, tmp_path / "outside")
