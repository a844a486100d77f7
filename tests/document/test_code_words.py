import pytest

from memfile.document.fields import identify
from memfile.document.inline import in_backticks


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("src/pkg/__init__.py:1", "`src/pkg/__init__.py:1`"),
        ("It is in __init__.py, as __version__.", "It is in `__init__.py`, as `__version__`."),
        ("Both *.py and src/**/*.ts count", "Both `*.py` and `src/**/*.ts` count"),
        ("Call _load() or (_save(x)) first", "Call `_load()` or (`_save(x)`) first"),
        ("snake_case and _private", "snake_case and `_private`"),
        ("It is class_", "It is `class_`"),
        ("see a.py#__call__, Dana", "see `a.py#__call__`, Dana"),
    ],
)
def test_names_and_globs_go_in_backticks(text, written):
    assert in_backticks(text) == written
    assert in_backticks(written) == written
    assert identify(written) == identify(text)


@pytest.mark.parametrize(
    "text",
    [
        *("It is *never* done, **not even once**, _ever_.", "2 * 3 is `a * b` or `__x__`"),
        *("https://example.com/_a_/*", "[code](src/__init__.py)", "a__b and MAX_DAYS", "\\_x"),
    ],
)
def test_other_text_is_left_alone(text):
    assert in_backticks(text) == text
