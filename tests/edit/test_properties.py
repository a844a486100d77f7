import random

import pytest

from support import HEADER, fact, fake_token, memory

TEXTS = [
    *(f"{key}: {value}" for key in ("diet", "editor") for value in ("one", "two")),
    *(f"The {thing} limit is {n}" for thing in ("upload", "retry", "cart") for n in (3, 40)),
    *("Always be brief", "All 3 tests pass", "a\nb", "## FACTS", "x · source: y", "@a/b.md", "[x]"),
    f"The key is {fake_token()}",
]
SOURCES = ["Dana", "Kim", "billing.py:3", "https://example.com", "gone.py:1", "a; why: b"]
UNTOUCHED = [
    "* Grass is green | source: Dana | confirmed: 1 Nov 2026 | review by: 2027-01-30  ",
    "# A remark",
    fact("Snow is white").replace(" · conf", "\n    · conf"),
]


def operation(rng):
    text, other = rng.choice(TEXTS), rng.choice(TEXTS)
    flag = rng.choice([[], [], ["--force"], ["--keep-both"], ["--replace", other]])
    return rng.choice(
        [
            *[["add", "--source", rng.choice(SOURCES), *flag, "--", text]] * 6,
            ["confirm", text],
            ["forget", text],
            ["restore", text],
            ["archive", text, "--topic", "misc"],
            ["propose", "--observed-in", "a task", "--force", "--", text],
            ["promote", text, "--why", rng.choice(SOURCES)],
            ["notes", "add", "--", text],
        ]
    )


@pytest.mark.parametrize("seed", range(6))
def test_no_sequence_of_operations_brings_an_error_or_touches_other_lines(shop, seed):
    rng = random.Random(seed)
    newline, encoding = rng.choice(["\n", "\r\n"]), rng.choice(["utf-8", "utf-8-sig", "utf-16"])
    start = memory(*UNTOUCHED, header=HEADER.replace("2000", "300")).replace("\n", newline)
    path = shop.write("MEMORY.md", start.encode(encoding))
    for _ in range(50):
        command = operation(rng)
        shop.run(*command, **({"CODEX_CI": "1"} if command[0] == "restore" else {}))
        assert shop.run("lint").code == 0, command
        lines = iter(path.read_bytes().decode(encoding).splitlines(keepends=True))
        assert all(line in lines for line in start.splitlines(keepends=True)), command
    assert path.read_bytes() != start.encode(encoding)
