"""Seeded property tests, on documents put together from lines that are known to be awkward."""

from hypothesis import given, settings
from hypothesis import strategies as st

from memfile.document import Revision, parse, parse_bytes
from memfile.document.alignment import Alignment
from memfile.document.blocks import markdown_blocks, plain_blocks
from memfile.document.patch import patch
from memfile.errors import MemfileError
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.project import Project
from support import HEADER, ROOT, RULE, fact, memory

seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)

FRAGMENTS = [
    *("- ", "* ", "1. ", "  ", "    ", "# ", "## ", "> ", "```", "<!--", "-->", "---", "===", "\t"),
    *(" · ", " | ", "; ", " - ", "source: ", "confirmed: ", "review by: ", "why: ", "added: "),
    *("observed in: ", "pin: ", "2026-11-01", "1 Nov 2026", "03/04/2026", "not confirmed"),
    *("RULES", "FACTS", "PROPOSED", "MEMORY: ", "RUN NOTES: ", "budget: 2k", "Claims", "[x]"),
    *("word", "two words", "`", "**", "12 ", "é", "日本", "\u200b", "\x0b", "\u2028", "\x85"),
]
LINES = st.one_of(
    st.sampled_from([HEADER, RULE, fact("One"), fact("Two"), "", "## FACTS", "## RULES"]),
    st.sampled_from(["## PROPOSED", "# RUN NOTES: t · started: 2026-12-01", "## Claims", "---"]),
    st.sampled_from(["<a>", "</a>", "<b>", " </b>", "| a | b |", "-|-", "### Group", "-"]),
    st.sampled_from(["<<<<<<< a", "=======", ">>>>>>> b", "> Guidance"]),
    st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join),
)
TEXTS = st.builds(
    lambda start, lines, newline: newline.join([*start, *lines]),
    st.sampled_from([(), (HEADER, "## RULES", "## FACTS")]),
    st.lists(LINES, max_size=14),
    st.sampled_from(["\n", "\r\n"]),
)


def page(document):
    return CheckedFile(LintRun(Project(ROOT / "templates", None)), document)


def fixed(document):
    revision = Revision(document)
    for fix in engine.fixes(page(document)) if not document.conflict_markers else ():
        fix(revision)
    return revision.result()


@seeded
@given(st.binary(max_size=200))
def test_any_bytes_are_read_whole_or_refused(data):
    try:
        assert parse_bytes(data, "MEMORY.md").data == data
    except MemfileError as error:
        assert "MEMORY.md" in str(error)


@seeded
@given(TEXTS)
def test_an_unedited_document_round_trips_and_findings_point_into_it(text):
    document = parse(text)
    assert document.text == text
    for finding in engine.check(page(document)):
        assert 1 <= finding.line <= max(len(document.lines), 1)
        assert 1 <= finding.column < finding.end_column


@seeded
@given(TEXTS, st.sampled_from(["MEMORY.md", "AGENTS.md"]))
def test_every_line_that_is_not_blank_is_in_one_entry(text, name):
    document = parse(text, name)
    covered = [n for entry in document.entries for n in range(entry.line, entry.end + 1)]
    written = {n for n, line in enumerate(document.lines, start=1) if line.strip()}
    assert covered == sorted(set(covered)) and written <= set(covered)


@seeded
@given(TEXTS)
def test_fixing_twice_equals_fixing_once_and_keeps_every_claim(text):
    document = parse(text)
    once = fixed(document)
    assert fixed(once).text == once.text
    assert {(e.section, e.id) for e in once.statements} == {
        (e.section, e.id) for e in document.statements
    }


@seeded
@given(st.lists(LINES, max_size=10))
def test_the_shortcut_for_plain_files_agrees_with_markdown_it(lines):
    plain = [line for line in lines if plain_blocks([line]) is not None]
    assert plain_blocks(plain) == markdown_blocks(plain)


SOME_FACTS = st.lists(
    st.sampled_from([fact(word) for word in "ABCDE"] + [fact("A", "Kim")]), max_size=6
)


@seeded
@given(SOME_FACTS, SOME_FACTS, st.data())
def test_a_patch_carries_the_chosen_facts_and_no_others(old, new, data):
    alignment = Alignment(parse(memory(*old)), parse(memory("> A remark", *new, rules=())))
    drop, take = (
        [entry for entry in document.facts if data.draw(st.booleans())]
        for document in (alignment.old, alignment.new)
    )
    expected = [entry for entry in alignment.old.entries if entry not in drop] + take
    result = patch(alignment, drop, take)
    assert sorted(e.raw for e in result.entries) == sorted(e.raw for e in expected)
