"""Adding to and removing from JSON text, with every other character left as it is.

Comments and trailing commas are accepted, as some agents' settings allow them.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from memfile.errors import MemfileError

Address = Sequence[str | int]

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = r"//[^\r\n]*|/\*[\s\S]*?\*/"
_FILLER = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


def load(text: str, name: str) -> dict[str, Any]:
    """The object in `text`, which may be blank."""
    plain = _blank(_without_comments(text), r",(?=\s*+[\]}])")
    try:
        content = json.loads(plain) if text.strip() else {}
    except json.JSONDecodeError as error:
        problem = error.msg.removesuffix(" at").lower()
        raise MemfileError(f"{name} is not valid JSON on line {error.lineno}: {problem}.") from None
    except (RecursionError, ValueError):
        raise MemfileError(f"{name} holds a value that is too deep or too long to read.") from None
    if not isinstance(content, dict):
        raise MemfileError(f"{name} does not hold a JSON object.")
    return content


def add_to_list(text: str, address: Sequence[str], value: Any) -> str:
    """`text` with one more item in the array at `address`, which is made if it is missing."""
    container = load(text, "")
    for depth, key in enumerate(address):
        if key not in container:
            missing: Any = [value]
            for inner_key in reversed(address[depth + 1 :]):
                missing = {inner_key: missing}
            return append(text, address[:depth], missing, key)
        container = container[key]
    return append(text, address, value)


def append(text: str, address: Address, value: Any, key: str | None = None) -> str:
    """`text` with one more item in the array at `address`, or one more `key` in that object."""
    plain = _without_comments(text)
    opening, members, closing = _container(plain, address)
    first_indent = re.search(r'\n([ \t]+)"', plain)
    unit = first_indent[1] if first_indent else "  "
    is_in_one_line_file = bool(address) and not first_indent
    is_one_line = "\n" not in text[opening:closing] and (bool(members) or is_in_one_line_file)
    item = json.dumps(value, indent=None if is_one_line else unit)
    if key:
        item = f"{json.dumps(key)}: {item}"

    at = len(text[:closing].rstrip())  # past any comment on the last member
    outer = _indent_at(text, opening)
    if not is_one_line:
        inner = outer + unit
        if members and "\n" in text[opening : members[-1].start]:
            inner = _indent_at(text, members[-1].start)
        item = f"\n{item}".replace("\n", f"\n{inner}")
    elif members:
        item = f" {item}"

    if not members:
        ending = "" if is_one_line or "\n" in text[at:closing] else f"\n{outer}"
        return text[:at] + item + ending + text[at:]
    last = members[-1].end
    if "," in plain[last:closing]:
        return f"{text[:at]}{item},{text[at:]}"
    return f"{text[:last]},{text[last:at]}{item}{text[at:]}"


def replace(text: str, address: Address, value: str) -> str:
    _, members, _ = _container(_without_comments(text), address[:-1])
    member = _pick(members, address[-1])
    return text[: member.value] + json.dumps(value) + text[member.end :]


def delete(text: str, address: Address) -> str:
    """`text` without the member at `address`, nor the containers that held nothing else."""
    plain = _without_comments(text)
    opening, members, closing = _container(plain, address[:-1])
    member = _pick(members, address[-1])
    has_comment = plain[opening:closing] != text[opening:closing]
    if len(members) == 1 and len(address) > 1 and not has_comment:
        return delete(text, address[:-1])

    start = len(text[: member.start].rstrip())
    follows_comment = plain[start - 1] != text[start - 1]
    if follows_comment and not re.match(r",?[ \t\r]*\n", text[member.end :]):
        start = member.start  # the line break has to stay, or the comment would run on
    comma_after = len(plain) - len(plain[member.end :].lstrip())
    if comma_after < closing:
        return text[:start] + text[member.end : comma_after] + text[comma_after + 1 :]
    if len(members) == 1:
        return text[:start] + text[member.end :]
    comma_before = plain.rindex(",", 0, member.start)
    return text[:comma_before] + text[comma_before + 1 : start] + text[member.end :]


def _without_comments(text: str) -> str:
    return _blank(text, _COMMENT)


def _blank(text: str, pattern: str) -> str:
    """`text` at the same offsets, with spaces for what matches outside strings."""
    return re.sub(
        f"({_STRING})|{pattern}", lambda match: match[1] or re.sub(r"\S", " ", match[0]), text
    )


def _container(plain: str, address: Address) -> tuple[int, list[_Member], int]:
    """The offset of the opening bracket at `address`, the members, and the closing one."""
    opening = plain.index("{")
    plain = _blank(plain, r",(?=\s*+[\]}])")
    for step in address:
        opening = _pick(_members(plain, opening)[0], step).value
    return opening, *_members(plain, opening)


def _members(plain: str, opening: int) -> tuple[list[_Member], int]:
    decode = json.JSONDecoder().raw_decode
    members: list[_Member] = []
    at = _skip(plain, opening + 1)
    while plain[at] not in "]}":
        key, after_key = decode(plain, at) if plain[opening] == "{" else (len(members), at)
        value = _skip(plain, after_key)
        members.append(_Member(key, at, value, decode(plain, value)[1]))
        at = _skip(plain, members[-1].end)
    return members, at


def _skip(plain: str, at: int) -> int:
    filler = _FILLER.match(plain, at)
    return filler.end() if filler else at


def _pick(members: list[_Member], key: str | int) -> _Member:
    return [member for member in members if member.key == key][-1]  # the last duplicate counts


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]
