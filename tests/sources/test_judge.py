"""Which edits speak against a fact, which only touch its evidence, and how they are told."""

import pytest

from memfile.document.sources import place_of
from memfile.sources import State
from memfile.sources.compare import Version

SETTLE = """\
def settle(order, retries=3):
    if order.approved:
        log(order, level=3)
        pay(order.net + order.tax, currency="eur")
"""
SETTINGS = 'CACHE = True\nSESSION_SECONDS = 300\nFORMATS = ["csv", "json"]\nMODEL = "small-2"\n'


def judge(claim, source, old, new):
    place = place_of(source)
    return Version(claim, place, place.path, new.encode()).since(old.encode())[0]


@pytest.mark.parametrize(
    ("claim", "source", "old", "edit", "message"),
    [
        (
            "A payment is retried 3 times",
            *("a.py#settle", SETTLE, ("retries=3", "retries=5")),
            'The fact says "3 times", but `def settle(order, retries=3):` became',
        ),
        (
            "A payment is retried three times",
            *("a.py#settle", SETTLE, ("retries=3", "retries=5")),
            'The fact says "three times"',
        ),
        (
            "Payments include tax",
            *("a.py#settle", SETTLE, (" + order.tax", "")),
            'The fact says "tax", but',
        ),
        (
            "Only approved orders are paid",
            *("a.py#settle", SETTLE, ("        pay", "    pay")),
            "is no longer under `if order.approved`",
        ),
        (
            "Only approved orders are paid",
            *("a.py:4", SETTLE, ("        pay", "    pay")),
            "is no longer under `if order.approved`",
        ),
        (
            "Only approved orders are paid",
            *("a.py#settle", SETTLE, ("if order", "if not order")),
            "became `if not order.approved:`",
        ),
        (
            "Only approved orders are paid",
            *("a.py#settle", SETTLE, ("approved:", "approved or order.small:")),
            "became `if order.approved or order.small:`",
        ),
        (
            "Only csv is read",
            *("a.py:3", 'def f():\n  if a:\n    F = ["csv"]\n'),
            ('if a:\n    F = ["csv"]', 'F = ["csv", "xml"]'),
            'gained "xml"',
        ),
        (
            "Requests go through httpx",
            *("a.toml:2", 'needs = [\n"httpx",\n"rich",\n]\ndev = [\n"ruff",\n]\n'),
            ('"httpx",\n"rich",\n]\ndev = [\n', '"rich",\n]\ndev = [\n"httpx",\n'),
            "is no longer under `needs`",
        ),
        ("The cache is on", "a.py:1", SETTINGS, ("True", "False"), "became `CACHE = False`"),
        ("Sessions last five minutes", "a.py:2", SETTINGS, ("300", "600"), "SECONDS = 600`"),
        ("Sessions last 300 seconds", "a.py:2", SETTINGS, ("300", "300 * 2"), "300 * 2`"),
        ("Exports are either csv or json", "a.py:3", SETTINGS, ('"]', '", "xml"]'), 'gained "xml"'),
        (
            "Click stays below 8.2",
            "requirements.txt",
            "click<8.2\n",
            ("<", ">="),
            "became `click>=8.2`",
        ),
        (
            "The only text exports are csv and json",
            *("a.py:1", 'F = ["png", "csv", "json"]\n', ('"]', '", "xml"]')),
            'gained "xml"',
        ),
        ("Only Python 3.11 works", "a.toml:1", 'v = ">=3.11,<3.12"\n', ("12", "14"), "<3.14"),
        ("It listens everywhere", "a.py:1", 'HOST = "0.0.0.0"\n', ("0.0.0.0", "::1"), "::1"),
        (
            "The port is 80",
            *("a.py:1", "option(name, port=80)\n", ("name, port=80", "\n  name,\n  port=81,\n")),
            "`option(name, port=80)` became `option(name, port=81)`",
        ),
        ("Only csv is read", "a.py:1", 'F = ["csv"]\n', ('"]', '", "xml"]'), 'gained "xml"'),
        ("The model is small-2", "a.py", SETTINGS, ("small-2", "small-2-mini"), '"small-2"'),
        (
            "The db times out after 3 seconds",
            *("a.yml:3", "db:\n  host: a\n  timeout: 3\nweb:\n  port: 1\n"),
            ("  timeout: 3\nweb:\n", "web:\n  timeout: 3\n"),
            "is no longer under `db`",
        ),
        (
            "It works this way",
            *("a.py#f", "def f():\n    alpha(beta, gamma)\n", ("alpha(beta, gamma)", "other()")),
            "a.py#f was rewritten",
        ),
    ],
)
def test_changed(claim, source, old, edit, message):
    verdict = judge(claim, source, old, old.replace(*edit))
    assert verdict.state is State.CHANGED
    assert message in verdict.message


@pytest.mark.parametrize(
    ("claim", "source", "old", "edit"),
    [
        ("A payment is retried 3 times", "a.py#settle", SETTLE, ("level=3", "level=4")),
        ("A payment is retried 3 times", "a.py#settle", SETTLE, ("retries=3", "retries: int = 3")),
        ("Payments include tax", "a.py#settle", SETTLE, ("log(", "audit(")),
        ("Payments include tax", "a.py#settle", SETTLE, ("    if", "    lock()\n    if")),
        ("Payments include tax", "a.py:4", SETTLE, ("def settle", "def close")),
        ("SESSION_SECONDS limits a session", "a.py:2", SETTINGS, ("300", "600")),
        ("Approved orders are paid", "a.py#settle", SETTLE, ("approved:", "approved or free:")),
        ("Exports may be csv", "a.py:3", SETTINGS, ('"]', '", "xml"]')),
        ("Settings are plain constants", "a.py", SETTINGS, ("CACHE", "DEBUG = 0\nCACHE")),
    ],
)
def test_touched(claim, source, old, edit):
    verdict = judge(claim, source, old, old.replace(*edit))
    assert (verdict.state, verdict.lost) == (State.TOUCHED, ())
    assert verdict.diff


@pytest.mark.parametrize("source", ["a.py#settle", "a.py:2"])
@pytest.mark.parametrize(("value", "state"), [(3, State.TOUCHED), (5, State.CHANGED)])
def test_a_value_is_followed_into_a_constant(source, value, state):
    old = "def settle():\n    pay(retries=3)\n"
    new = f"RETRIES = {value}\n\n\ndef settle():\n    pay(retries=RETRIES)\n"
    assert judge("A payment is retried 3 times", source, old, new).state is state


def test_a_line_added_beside_the_only_one_is_nothing():
    verdict = judge("Tests need TZ=UTC", "a.py", "TZ = 'UTC'\n", "TZ = 'UTC'\n\nWORKERS = 4\n")
    assert verdict.state is State.UNCHANGED


@pytest.mark.parametrize(
    ("source", "old", "new", "shown"),
    [
        ("a.py:2", "A = 1\nDAYS = 90\nZ = 0\n", "A = 1\nNEW = 7\nDAYS = 30\nZ = 0\n", "DAYS = 30"),
        ("a.py:2", "A = 1\nDAYS = 90\nZ = 0\n", "A = 1\nNEW = 7\nZ = 0\nDAYS = 30\n", "DAYS = 30"),
        (
            "a.go:2",
            "package a\nconst maxDays = 90\n",
            "package a\nconst (\nmaxDays = 30\n)\n",
            "maxDays = 30",
        ),
        (
            "a.toml#deps",
            'deps = [\n  "alpha>=1",\n  "days>=90",\n]\n',
            'deps = [\n  "alpha>=2",\n  "beta>=9",\n  "days>=30",\n]\n',
            '"days>=30",',
        ),
        (
            "a.json:3",
            '{\n"alpha": "1",\n"days": "90"\n}',
            '{\n"beta": "2",\n"days": "30",\n"zeta": "3"\n}',
            '"days": "30",',
        ),
    ],
)
def test_the_line_that_replaced_it_is_shown(source, old, new, shown):
    assert f"became `{shown}`" in judge("It is 90 days", source, old, new).message


def test_an_edited_neighbour_does_not_pass_for_a_deleted_line():
    old = "A = 1\nread_timeout = 90\nwrite_timeout = 20\nZ = 0\n"
    verdict = judge("Reads take 90 s", "a.py:2", old, "A = 1\nwrite_timeout = 25\nZ = 0\n")
    assert (verdict.state, verdict.diff) == (State.MISSING, ("- read_timeout = 90",))


def test_one_call_of_a_series_is_known_by_its_first_string():
    old = "".join(f'add_flag("{name}", width=4)\n' for name in ("fast", "color", "quiet"))
    new = 'add_flag("debug", width=4)\n' + old.replace("4", "8")
    message = judge("The `color` flag is 4 wide", "a.py:2", old, new).message
    assert 'became `add_flag("color", width=8)`' in message


def test_an_equal_line_nearby_does_not_pass_for_the_edited_one():
    old, new = "a()\nwait(3)\nb()\nwait(3)\nc()\n", "d()\nwait(5)\ne()\nwait(3)\nf()\n"
    assert judge("It waits 3 seconds", "a.py:2", old, new).state is not State.UNCHANGED
