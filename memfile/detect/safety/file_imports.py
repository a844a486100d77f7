"""A bare `@path`, which Claude Code and Gemini CLI replace with the content of that file."""

import re
from collections.abc import Iterator

from memfile.detect import Hit
from memfile.detect.words import word_set

_MENTION = r"@(?<![^\s*\[>]@)([\w.~/\\-][\w.~/\\:@+-]*)"
_EXTENSIONS = word_set(
    "md mdc mdx markdown txt rst adoc json jsonc jsonl yaml yml toml ini cfg conf env lock xml "
    "csv tsv log sql db sqlite pem key crt py ipynb js mjs cjs jsx ts tsx go rs rb java kt cs c h "
    "cpp php swift sh bash zsh ps1 bat html css tf tfvars proto graphql prisma properties pdf"
)
_FILES = word_set("README LICENSE CHANGELOG CONTRIBUTING CODEOWNERS Makefile Dockerfile Gemfile")
_FOLDERS = word_set("docs doc src lib config scripts test tests notes memory secrets private")
_ROOTS = word_set("etc home Users root var tmp proc opt usr srv mnt run private")


def in_prose(text: str) -> Iterator[Hit]:
    """The imports in a text whose code has been blanked. `document.inline.imports` does both."""
    for match in re.finditer(_MENTION, text):
        path = match[1].rstrip(".:")
        if not text.startswith("(", match.end()) and _is_path(path.replace("\\", "/")):
            yield Hit(match.start(), match.start(1) + len(path), "a file import")


def _is_path(path: str) -> bool:
    """Whether `path` names a file, unlike a handle, a decorator, a package or an import alias."""
    first, slash, rest = path.partition("/")
    stem, _, extension = path.rpartition("/")[2].partition(":")[0].rpartition(".")
    if (stem and extension.lower() in _EXTENSIONS) or path in _FILES:
        return True
    if first.startswith("."):
        return bool(path.strip("./"))
    if not first:
        return rest.partition("/")[0] in _ROOTS
    return bool(slash and rest) and (first == "~" or first in _FOLDERS or first[1:] == ":")
