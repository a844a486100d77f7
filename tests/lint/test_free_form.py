"""The content rules on an ordinary CLAUDE.md, where headings and bullets lend meaning."""

import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- Always use semicolons\n- Never use semicolons", [(2, "contradiction")]),
        ("# Java\n- Always use semicolons\n# Go\n- Never use semicolons", []),
        ("- The API port is 80\n# Later\n- The API port is 81", [(3, "contradiction")]),
        ("# Web\n- Test runner in use: Jest\n# API\n- Test runner in use: pytest", []),
        ("- Test runner in use: Jest\n- Test runner in use: pytest", [(2, "contradiction")]),
        (
            "- Amounts are stored in cents\n# Money\n- Amounts are stored in cents",
            [(3, "duplicate")],
        ),
        ("- Web\n  - ships with its own image\n- API\n  - ships with its own image", []),
        ("# Case\n- Ticket: the slow checkout page\n" * 3, []),
        ("## Next steps\n- Invoices", [(1, "transient")]),
        ("## Steps\n- Invoices", []),
        ("## Billing\n- [ ] Send invoices", [(2, "transient")]),
        ("## Before you merge\n- [ ] Read the diff", []),
        ("The mailer now uses a queue.", [(1, "amended")]),
    ],
)
def test_findings(folder, text, expected):
    folder.write("CLAUDE.md", text + "\n")
    findings = folder.run("lint", "CLAUDE.md", "--format", "json").json["findings"]
    assert [(finding["line"], finding["rule"]) for finding in findings] == expected
