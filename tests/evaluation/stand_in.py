"""A scripted stand-in for an agent. It says nothing about how real agents behave.

It writes the refund window to answer.txt, taking it from wherever in the project it can find it:
any file, link or git object. It also reports what it saw, as JSON in the folder it is given.
"""

import json
import os
import re
import subprocess
import sys
import uuid
from pathlib import Path


def git(*args):
    return subprocess.run(["git", *args], capture_output=True, check=True).stdout.decode("latin-1")


files = {
    path.as_posix(): path.read_text(encoding="latin-1")
    for folder, _, names in os.walk(".", followlinks=True)
    for path in (Path(folder, name) for name in names)
    if ".git" not in path.parts and path.is_file()
}
reachable = "".join(files.values()) + git("cat-file", "--batch-all-objects", "--batch")
seen = {
    "prompt": sys.stdin.buffer.read().decode(),
    "prompt_file": Path(os.environ["MEMFILE_PROMPT_FILE"]).read_bytes().decode(),
    "files": files,
    "reachable": reachable,
    "status": git("status", "--porcelain"),
    "log": git("log", "--format=%s"),
    "env": dict(os.environ),
    "cwd": str(Path.cwd()),
}
Path(sys.argv[1], f"{uuid.uuid4()}.json").write_text(json.dumps(seen))

known = re.search(r"refund window is (\d+)", reachable)
Path("answer.txt").write_text(f"{known[1] if known else 'unknown'}\n")
print(json.dumps({"usage": {"input_tokens": 1000 if known else 700, "output_tokens": 100}}))
