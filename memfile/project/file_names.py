"""File names for tasks, topics and owners: inside their folder, and safe on any disk."""

import hashlib
import re
import unicodedata

from memfile.errors import MemfileError

_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")  # devices, on Windows
_LONGEST = 48


def slug(text: str) -> str:
    """A readable name. Texts that differ only in case or punctuation get the same one."""
    words = re.findall(r"\w+", unicodedata.normalize("NFC", text).casefold())
    name = "-".join(words)[:_LONGEST].strip("-_")
    return f"{name}-1" if _RESERVED.match(name) else name


def topic_file(topic: str) -> str:
    name = slug(_checked(topic, "a topic"))
    if not name:
        raise MemfileError(f"`{topic}` cannot be a topic: it has no letter or digit.")
    return f"{name}.md"


def owner_folder(owner: str) -> str:
    """A name that no other owner has, even where the disk ignores case."""
    owner = unicodedata.normalize("NFC", _checked(owner, "an owner"))
    is_plain = re.fullmatch(r"[a-z0-9](?:[a-z0-9._@+-]{0,62}[a-z0-9])?", owner)
    if is_plain and not _RESERVED.match(owner):
        return owner
    return f"{slug(owner)}~{hashlib.sha256(owner.encode()).hexdigest()[:16]}"


def _checked(name: str, what: str) -> str:
    if not name.strip(". ") or not name.isprintable() or re.search(r"[/\\·]|\.\.", name):
        raise MemfileError(f"`{name}` cannot be {what}: use a plain name, without slashes or `..`.")
    return name


def is_within(name: str, place: str) -> bool:
    """Whether `name` is the file `place`, or lies in that folder. The root is `.`."""
    return place in (".", name) or name.startswith(f"{place}/")
