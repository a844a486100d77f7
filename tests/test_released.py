"""What version 0.1.0 stored. These literals never change: every later version must open them."""

import json

from support import fact, memory


def test_a_removed_line(folder):
    line = fact("The sky is blue")
    record = {"version": 1, "path": "MEMORY.md", "section": "FACTS", "text": "The sky is blue"}
    record |= {"lines": [line], "reason": "expired", "day": "2026-12-01", "successor": ""}
    folder.write("MEMORY.md", memory())
    folder.write(".memfile/local/removed.jsonl", "\n" + json.dumps(record) + "\n")
    assert (folder.run("restore", "sky").code, folder.read()) == (0, memory(line))


def test_a_reviewed_mark(repo):
    files = {"MEMORY.md": memory(fact("The sky is blue")), ".memfile.toml": "review_days = 60\n"}
    mark = "74aa302acc65b2f6166a25d675c2f2f4e453d749c1999a1a8e35ee0cd37bf831"
    commit = repo.commit(files, f"Review\n\nMemfile-Reviewed: {mark}")
    assert repo.run("review", "--format", "json").json["base"] == commit


def test_an_owners_folder(folder):
    folder.write("MEMORY.md", memory())
    folder.write(
        ".memfile/store/ann-lee~a36e143c5359c53e/food.md",
        f"# MEMORY: food\n## FACTS\n{fact('diet: vegan')}",
    )
    assert "diet: vegan" in folder.run("search", "diet", "--owner", "Ann Lee").out
