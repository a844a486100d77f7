"""Credentials in text."""

from collections.abc import Iterator

from memfile.detect import Hit


def find(text: str) -> Iterator[Hit]:
    yield from ()


def mask(text: str) -> str:
    return text
