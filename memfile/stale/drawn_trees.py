"""Directory trees drawn in a block of code, with lines or with indentation alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_ROW = (
    r"(?P<lines>[\s│├└─┬┣┗┃━╰|`+\\*-]*+)(?:[^\w\s.\[(@<{#/] ?){0,2}"
    r"(?P<name>[\w.@/\[(<{][^\s#]*+)(?P<rest>.*)"
)
_BRANCH = r"[├└┣┗╰]|[|`+\\]--"
_REMARK = r"\s*$|\s+(?:#|//|[-–—←→(<:])|\s\s"


class TreeRow(NamedTuple):
    start: int
    name: str  # as written
    parents: tuple[str, ...]  # the outermost first


def rows(lines: list[tuple[int, str]]) -> Iterator[TreeRow]:
    """The rows of the trees in these lines, each of which comes with its offset."""
    above: list[tuple[int, str]] = []  # the column and name of each possible parent
    for offset, line in lines:
        row = re.match(_ROW, line)
        if not row or line.lstrip().startswith(("```", "~~~")):
            continue
        column = row.start("name")
        while above and above[-1][0] >= column:
            above.pop()
        is_branch = bool(re.search(_BRANCH, row["lines"]))
        in_folder = bool(above) and above[-1][1].endswith("/")
        name = row["name"].rstrip(",:")
        if is_branch or (in_folder and re.match(_REMARK, row["rest"])):
            yield TreeRow(offset + column, name, tuple(parent for _, parent in above))
            above.append((column, name))
        elif re.match(_REMARK, row["rest"]):
            above.append((column, name))
