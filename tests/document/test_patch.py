"""Aligning two versions of a file, and applying some of their differences."""

import random

import pytest

from memfile.document import parse
from memfile.document.alignment import Alignment
from memfile.document.pairing import plain
from memfile.document.patch import patch
from memfile.errors import MemfileError
from samples import edited, instruction_file
from support import fact, memory


def align(old, new, name="AGENTS.md"):
    return Alignment(parse(old, name), parse(new, name))


def kind_of(step):
    if not (step.old and step.new):
        return "added" if step.new else "deleted"
    return "replaced" if step.is_reworded else "moved"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("# A|- a|- b|- c|# B|- d", "# A|# B|- a|- b|- c|- d", ["moved"] * 3),
        ("# Never|- a|- b", "# Always|- a|- b", ["replaced"]),
        ("# A|- a|- b|# B|- c", "# B|- c|# A|- a|- b", ["moved"]),
        ("# A|- a|- b", "# A|- a|## New|- b", ["added", "moved"]),
        ("## A|- a", "# Title|## A|- a", ["added"]),
        ("1. build|2. ship", "1. ship|2. build", ["moved"]),
        ("- never|  - push|- pull", "- never|  - push|  - pull", ["moved"]),
        ("<no>|- a|- b|</no>", "<no>|- a|</no>|- b", ["moved"]),
        ("# A|- x|# B|- x", "# A|# B|- x", ["deleted"]),
        ("1. one **long**|line", "* one _long_ line.", []),
        ("```|if a:|  b|```", "```|if a:|b|```", ["replaced"]),
        ("    if a:|        b", "    if a:|    b", ["replaced"]),
    ],
)
def test_what_changed(old, new, expected):
    alignment = align(old.replace("|", "\n"), new.replace("|", "\n"))
    assert list(map(kind_of, alignment.changed())) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Use `save!`", "Use `save`"),
        ("No, it is allowed", "No it is allowed"),
        ("Run `cd ..`", "Run `cd .`"),
        ("Run cd ..", "Run cd ."),
        ("Make builds it", "make builds it"),
        ("See __init__.py", "See init.py"),
        ("Skip src/*.py and *.md*", "Skip src/.py and .md"),
        ("See `@a.md`", "See @a.md"),
        ("It is `**/*`", "It is `/`"),
    ],
)
def test_case_and_punctuation_are_part_of_a_claim(old, new):
    assert plain(old) != plain(new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("It is *very* slow", "It is _very_ slow."),
        ("**Note:** use `a`", "Note: use `a`"),
        ("**Use `a` now**", "Use `a` now"),
        ("See __init__.py", "See **init**.py"),
        ("See __init__.py", r"See \_\_init\_\_.py"),
        ("It is 2 * 3", r"It is 2 \* 3"),
    ],
)
def test_what_a_formatter_changes_is_not(old, new):
    assert plain(old) == plain(new)


def test_a_fact_goes_to_its_section_although_the_sections_changed_places():
    one, two = fact("One is here"), fact("Two is here")
    old = f"## RULES\n\n## FACTS\n{one}\n"
    alignment = align(old, f"## FACTS\n{one}\n{two}\n\n## RULES\n", "MEMORY.md")
    assert patch(alignment, [], alignment.new.facts[1:]).text == f"{old}{two}\n"


def test_an_entry_brings_its_heading_and_takes_the_files_line_ends():
    new = memory(fact("One is here"), "### Billing", fact("Two is here"), fact("Three is here"))
    alignment = align(memory(fact("One is here")).replace("\n", "\r\n"), new, "MEMORY.md")
    expected = memory(fact("One is here"), "### Billing", fact("Three is here"))
    assert patch(alignment, [], alignment.new.facts[2:]).text == expected.replace("\n", "\r\n")


def test_new_neighbours_do_not_run_together():
    alignment = align("First.\n- a\n# B\nSecond.\n", "First.\n\nNew.\n")
    assert patch(alignment, alignment.old.entries[1:3], []).text == "First.\n\nSecond.\n"


@pytest.mark.parametrize("seed", range(300))
def test_some_differences_are_applied_and_the_other_lines_stay(seed):
    chance = random.Random(seed)
    old = instruction_file(chance)
    alignment = align(old, edited(old, chance))
    steps = [step for step in alignment.changed() if chance.random() < 0.5]
    drop, take = (
        [e for e in side if e] for side in ([s.old for s in steps], [s.new for s in steps])
    )
    try:
        result = patch(alignment, drop, take)
    except MemfileError as error:
        assert "nothing was written" in str(error)
        return
    kept = [e.raw for e in (*alignment.old.entries, *take) if e not in drop and e.kind != "tag"]
    for raw in kept:
        if "\n" not in raw and not raw.startswith(">"):
            assert [entry.raw for entry in result.entries].count(raw) >= kept.count(raw)
