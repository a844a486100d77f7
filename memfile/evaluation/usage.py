"""The tokens that an agent says it used."""

import json
import re
from contextlib import suppress

_USAGE = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def tokens_in(output: str) -> int | None:
    """The count in the last JSON object that starts a line and has one. It may span lines."""
    decoder = json.JSONDecoder()
    for start in reversed(list(re.finditer(r"(?m)^[ \t]*(?=\{)", output))):
        with suppress(ValueError, RecursionError):
            record, end = decoder.raw_decode(output, start.end())
            is_nested = re.match(r"\s*[,\]}]", output[end : end + 100])
            if not is_nested and (count := _count_in(record)) is not None:
                return count
    return None


def _count_in(record: object) -> int | None:
    match record:
        case {"tokens": count} if _is_count(count):
            counts = [count]
        case {"usage": dict(usage)}:
            counts = [usage.get(key) for key in _USAGE]
        case {"stats": {"total_tokens": count}}:  # Gemini's stream of JSON
            counts = [count]
        case {"stats": {"models": dict(models)}}:  # Gemini's single object
            counts = [_total_of(model) for model in models.values()]
        case _:
            counts = []
    valid = [count for count in counts if _is_count(count)]
    return sum(valid) if valid else None


def _total_of(model: object) -> object:
    match model:
        case {"tokens": {"total": total}}:
            return total
    return None


def _is_count(value: object) -> bool:
    return type(value) is int and 0 <= value < 10**15
