import codecs

import pytest

from memfile.document import Kind, Section, parse, parse_bytes
from memfile.document.fields import read_budget, read_date
from memfile.errors import MemfileError
from support import HEADER, fact, memory

TEXT = "The refund window is 90 days"
VALUES = {"source": "src/billing.py:14", "confirmed": "2026-11-01", "review by": "2027-01-30"}
CLEAN = memory(fact(TEXT, "src/billing.py:14"))


@pytest.mark.parametrize(
    "line",
    [
        f"* {TEXT} | Source: src/billing.py:14 | CONFIRMED: 2026-11-01 | Review-By: 2027-01-30",
        f"+ {TEXT}; review_by: 30 Jan 2027; confirmed: Nov 1, 2026; source: src/billing.py:14",
        f"1. {TEXT} • source: src/billing.py:14 • confirmed: 2026/11/1 • review by: 30/01/2027",
        f"2) {TEXT} - source: src/billing.py:14 — confirmed: 20261101 – review by: 1/30/2027",
        f"- {TEXT} ·\n  source: src/billing.py:14 · confirmed:\n  2026-11-01 · review\n"
        "  by: 2027-01-30",
        f"- {TEXT}\n  - source: src/billing.py:14\n  - confirmed: 2026-11-01\n"
        "  - review by: 2027-01-30",
        f"- {TEXT} · **source:** src/billing.py:14 · confirmed: 2026-11-01"
        " · review by: 2027-01-30.",
        f"• {TEXT} · source: src/billing.py:14 · confirmed: 2026-11-01 · review by: 2027-01-30",
        f"{TEXT} · source: src/billing.py:14 · confirmed: 2026-11-01 · review by: 2027-01-30",
        "      " + fact(TEXT, "src/billing.py:14") + "   ",
        fact(TEXT, "src/billing.py:14").replace(" ", "\u00a0").replace("-\u00a0", "- "),
    ],
)
def test_spellings_of_one_fact_read_the_same(line):
    (entry,) = parse(memory(line)).facts
    assert (entry.text, entry.values, entry.id) == (TEXT, VALUES, parse(CLEAN).facts[0].id)


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        CLEAN.rstrip().encode(),
        CLEAN.replace(" ", "\u00a0").encode(),
        b"---\ntitle: Notes\n---\n" + CLEAN.encode(),
        b"# Team notes\n\nA few words.\n\n" + CLEAN.encode(),
        b"# Memory\n\n" + CLEAN.encode(),
        CLEAN.replace("## FACTS", "## facts:").replace("MEMORY", "memory").encode(),
        CLEAN.replace("## FACTS", "FACTS\n-----").encode(),
        CLEAN.replace("\n\n", "\n").encode(),
    ],
)
def test_files_as_people_save_them_read_the_same_and_round_trip(data):
    document = parse_bytes(data, "MEMORY.md")
    assert [(e.text, e.values) for e in document.facts] == [(TEXT, VALUES)]
    assert (document.budget, document.stray, document.data) == (2000, [], data)


def test_punctuation_that_looks_like_a_separator_stays_in_the_text():
    text = "Run `a | source: b`; why: nobody knows - logs; source: syslog"
    (entry,) = parse(memory(fact(text))).facts
    assert (entry.text, entry.get("source")) == (text, "Dana")


def test_a_nested_bullet_without_fields_is_part_of_its_parent():
    (entry,) = parse(memory(fact("Regions:") + "\n  - eu\n  - us")).facts
    assert (entry.text, entry.line, entry.end) == ("Regions: eu; us", 7, 9)


def test_unbulleted_lines_are_separate_facts():
    document = parse(memory(fact("One")[2:], fact("Two")[2:]))
    assert [entry.text for entry in document.facts] == ["One", "Two"]


def test_a_heading_in_a_fence_opens_no_section():
    document = parse(memory(fact("One"), "```\n## RULES\n- Obey\n```", fact("Two")))
    assert [entry.text for entry in document.facts] == ["One", "Two"]
    assert len(document.entries_in(Section.RULES)) == 1


def test_guidance_lines_and_remarks_end_no_section():
    text = memory("# Add or delete, never amend.", fact("One"), "# facts", fact("Two"))
    document = parse(text.replace("## FACTS", "## FACTS  (who may write here)"))
    assert [entry.text for entry in document.facts] == ["One", "Two"]
    assert [h.section for h in document.headings].count(Section.FACTS) == 1


def test_proposals_and_run_notes():
    notes = (
        "\n---\n# RUN NOTES: fix checkout · started: 2026-12-20 · delete when the task closes\n"
        "## Plan  ([x] done · [ ] to do)\n- [x] Reproduce\n"
        "## Claims from outside content\n- It is down · status page · not confirmed\n"
    )
    document = parse(memory(proposed=["- Pin it · observed in: task 4 · 18 Dec 2026"], tail=notes))
    proposal, step, claim = document.statements[1:]
    assert proposal.values == {"observed in": "task 4", "date": "2026-12-18"}
    assert (step.part, step.text) == ("Plan", "[x] Reproduce")
    assert (claim.text, claim.get("source")) == ("It is down", "status page")
    assert document.notes_header.text == "fix checkout"
    assert document.line(document.notes_lines.start) == "---"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("# Project\n\n## Rules\n- Be brief\n", Kind.FREE_FORM),
        ("# Memory\n\n- [Notes](notes.md)\n", Kind.FREE_FORM),
        ("# Memory: things I learnt\n\n- Be brief\n", Kind.FREE_FORM),
        ("", Kind.FREE_FORM),
        (HEADER + "\n", Kind.MEMORY),
        ("## FACTS\n- One\n", Kind.MEMORY),
        ("# RUN NOTES: x · started: 2026-12-01\n## Plan\n", Kind.NOTES),
    ],
)
def test_kind(text, kind):
    assert parse(text).kind is kind


def test_an_id_ignores_punctuation_but_not_meaning():
    def id_of(text):
        return parse(memory(fact(text))).facts[0].id

    assert id_of("The limit is 1.5, “always”.") == id_of('the limit is `1.5` "always"')
    texts = ("It is 1.5", "It is 15", "It is -15", "It is < 15", "It is > 15", "It is 15%")
    texts += ("Use `rm -d`", "Use `rm -D`", "At `0 3 * * *`", "At `0 * 3 * *`", "2**10", "210")
    assert id_of("It is **15**, *always*") == id_of("it is 15 always")
    assert len(set(map(id_of, texts))) == len(texts)


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-04",
        "2026.3.4",
        "4 March 2026",
        "Wednesday, March 4th, 2026",
        "04-Mar-2026",
        "2026-03-04T10:00:00Z",
        "2026年3月4日",
    ],
)
def test_dates(text):
    assert str(read_date(text)) == "2026-03-04"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("03/04/2026", "ambiguous: it may be 2026-03-04 or 2026-04-03"),
        ("2026-02-30", "not a day"),
        ("4/3/26", "four-digit year"),
        ("soon", "not a date"),
    ],
)
def test_bad_dates_say_why(text, reason):
    with pytest.raises(ValueError, match=reason):
        read_date(text)


def test_budgets():
    spellings = ("1200 tokens", "1,200", "1.2k tokens", "1 200 Tokens", "1.200", "0", "lots")
    assert list(map(read_budget, spellings)) == [1200, 1200, 1200, 1200, None, None, None]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN.encode("cp1252"), "not valid UTF-8 on line 1"),
        (b"\x89PNG\0\0", "binary"),
        (b"\n" * 20_001, "longer than the limit of 20,000 lines"),
        (b"\r" * 20_001, "longer than the limit of 20,000 lines"),
        (b"<x>\n" * 40 + b"</x>\n" * 40, "nests deeper"),
        (b"x" * 20_001, "MEMORY.md:1 is longer than the limit"),
        (b"x\n" * (2**22 + 1), "larger than the limit"),
        ("".join(f"{'  ' * n}- x\n" for n in range(40)).encode(), "nests deeper"),
    ],
    ids=["cp1252", "binary", "blank", "returns", "tags", "long", "large", "deep"],
)
def test_what_cannot_be_read_names_the_cause(data, cause):
    with pytest.raises(MemfileError, match=cause):
        parse_bytes(data, "MEMORY.md")


@pytest.mark.parametrize("line", ["# Run notes: keep them last", "# RUN NOTES (progress) go below"])
def test_guidance_about_run_notes_opens_none(line):
    document = parse(memory(line, fact("One")))
    assert (document.notes_header, len(document.facts)) == (None, 1)


def test_ids_never_change():
    assert parse(CLEAN).facts[0].id == "cce15020"
