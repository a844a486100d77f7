"""Every block of every kind of file is an entry, under its heading."""

import pytest

from memfile.document import Kind, Revision, Section, parse
from memfile.errors import MemfileError
from support import RULE, fact, memory

GUIDE = """\
---
name: guide
---
# Guide

Read this
first.

## Tests
- Run them
  - all of them

| Suite | Time |
|---|---|
| unit | 1 s |

```sh
# not a heading
<x>
</x>
```

<SCRATCH>
# Scratch folder
- Files are temporary
</SCRATCH>

> Mind
> the gap

Other
=====
<!-- a remark -->
"""


def test_kinds_and_heading_paths():
    tests = ("Guide", "Tests")
    assert [(e.line, e.end, e.kind, e.heading) for e in parse(GUIDE, "AGENTS.md").entries] == [
        (1, 3, "markup", ()),
        (4, 4, "heading", ()),
        (6, 7, "paragraph", ("Guide",)),
        (9, 9, "heading", ("Guide",)),
        (10, 10, "item", tests),
        (11, 11, "item", tests),
        (13, 14, "row", tests),
        (15, 15, "row", tests),
        (17, 21, "fence", tests),
        (23, 23, "tag", tests),
        (24, 24, "heading", (*tests, "SCRATCH")),
        (25, 25, "item", (*tests, "SCRATCH", "Scratch folder")),
        (26, 26, "tag", (*tests, "SCRATCH")),
        (28, 29, "quote", tests),
        (31, 32, "heading", ()),
        (33, 33, "html", ("Other",)),
    ]


def test_a_table_needs_no_outer_bars():
    kinds = [entry.kind for entry in parse("Times:\na | b\n--|--\n1 | 2\n", "AGENTS.md").entries]
    assert kinds == ["paragraph", "row", "row"]


def test_a_memory_files_groups_end_with_their_section_and_not_with_guidance():
    rules = ["### Never", "# only a person writes here", RULE]
    rule, first = parse(memory(fact("The sky is blue"), rules=rules)).statements
    assert (rule.heading, rule.group, first.heading) == (("RULES", "Never"), ("Never",), ("FACTS",))


@pytest.mark.parametrize("form", ["📏 {}", "{} 🧠", "⚠️ {}", "1️⃣ {}", ":brain: {}", "👩‍💻 {}"])
def test_a_heading_with_an_emoji_is_the_same_heading(form):
    text = memory(fact("The sky is blue")).replace("# MEMORY", "# 🧠 MEMORY")
    for name in ("RULES", "FACTS"):
        text = text.replace(name, form.format(name))
    document = parse(text)
    assert [entry.section for entry in document.statements] == [Section.RULES, Section.FACTS]
    assert document.budget == 2000


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("AGENTS.md", "## Rules\n- Use tabs\n## Facts\n- It is Redis\n", Kind.FREE_FORM),
        ("AGENTS.md", "## RULES\n- Use tabs\n## FACTS\n- It is Redis\n", Kind.FREE_FORM),
        ("docs/guide.md", "## Rules\n- Use tabs\n## Facts\n- It is Redis\n", Kind.FREE_FORM),
        ("MEMORY.md", "## Rules\n- Use tabs\n## Facts\n- It is Redis\n", Kind.MEMORY),
        ("AGENTS.md", f"## Facts\n{fact('It is Redis')}\n", Kind.MEMORY),
        ("CLAUDE.md", memory(), Kind.MEMORY),
    ],
)
def test_an_instruction_file_is_memory_only_with_a_header_or_fields(name, text, kind):
    assert parse(text, name).kind is kind


def test_an_edit_of_an_ordinary_file_must_leave_the_other_entries_as_they_are():
    document = parse("First.\n- An item\n\nSecond.\n", "AGENTS.md")
    revision = Revision(document)
    revision.set_lines(2, 3, ())
    with pytest.raises(MemfileError, match=r"would change the entry at AGENTS\.md:1"):
        revision.result()


def test_an_entry_knows_what_it_is_nested_under():
    text = (
        "# MEMORY: shop · budget: 2000 tokens\n\n## RULES\n> Only a person writes here:\n"
        "- On staging · why: a\n  - Use the sandbox keys · why: b\n    - Rotate them · why: c\n"
        "  - Ask first · why: d\n- Use tabs · why: e\n\n"
        "## FACTS\nOn Windows:\n\n- Paths are short · source: Dana\n"
    )
    leads = {e.text: [lead.text for lead in e.leads] for e in parse(text).statements}
    assert leads == {
        "On staging": [],
        "Use the sandbox keys": ["On staging"],
        "Rotate them": ["On staging", "Use the sandbox keys"],
        "Ask first": ["On staging"],
        "Use tabs": [],
        "Paths are short": ["On Windows:"],
    }
